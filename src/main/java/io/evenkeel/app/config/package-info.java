/** Settings from options, variables and a file, checked in full before anything starts. */
@NullMarked
package io.evenkeel.app.config;

import org.jspecify.annotations.NullMarked;
