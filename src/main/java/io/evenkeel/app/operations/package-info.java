/** What an operator asks of a node: whether it is ready, how the cluster is doing, and what has been given up on. */
@NullMarked
package io.evenkeel.app.operations;

import org.jspecify.annotations.NullMarked;
