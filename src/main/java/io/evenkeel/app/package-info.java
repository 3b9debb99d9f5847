/** The program: its commands, its configuration, the node that deploys the verticles, and the HTTP API. */
@NullMarked
package io.evenkeel.app;

import org.jspecify.annotations.NullMarked;
