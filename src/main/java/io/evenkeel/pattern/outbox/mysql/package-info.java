/** The outbox's store on MySQL and MariaDB. */
@NullMarked
package io.evenkeel.pattern.outbox.mysql;

import org.jspecify.annotations.NullMarked;
