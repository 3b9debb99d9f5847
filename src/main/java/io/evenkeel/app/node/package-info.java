/** One running node: its servers, its verticles, and the order in which they start and stop. */
@NullMarked
package io.evenkeel.app.node;

import org.jspecify.annotations.NullMarked;
