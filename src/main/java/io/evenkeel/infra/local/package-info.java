/**
 * Real servers on loopback, for a first look and for tests: a database as a child process and a broker in this JVM.
 * Everything here blocks, and runs before any verticle does.
 */
@NullMarked
package io.evenkeel.infra.local;

import org.jspecify.annotations.NullMarked;
