/** Talks to a running node over HTTP, as any other program would. */
@NullMarked
package io.evenkeel.app.client;

import org.jspecify.annotations.NullMarked;
