/** The command line: one class for each command. */
@NullMarked
package io.evenkeel.app.cli;

import org.jspecify.annotations.NullMarked;
