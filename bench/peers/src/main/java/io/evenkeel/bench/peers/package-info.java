/**
 * What a team would build instead, each as well as we could: behind the calls that the harness sends, on the same HTTP server and
 * database client as Evenkeel, so that only the pattern differs.
 */
@NullMarked
package io.evenkeel.bench.peers;

import org.jspecify.annotations.NullMarked;
