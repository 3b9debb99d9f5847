/** The pages that a node serves: the console, and the API browser with its description. Their files are under {@code resources/web}. */
@NullMarked
package io.evenkeel.app.console;

import org.jspecify.annotations.NullMarked;
