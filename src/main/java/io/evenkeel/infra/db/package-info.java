/** MySQL and MariaDB: pools, transactions in few round trips, statements with many rows, and migrations. */
@NullMarked
package io.evenkeel.infra.db;

import org.jspecify.annotations.NullMarked;
