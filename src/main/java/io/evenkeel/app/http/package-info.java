/**
 * The HTTP API. A route reads a {@link io.evenkeel.app.http.Call}, asks a verticle over the event bus, and gives an
 * {@link io.evenkeel.app.http.Answer}. Whatever fails on the way becomes a problem.
 */
@NullMarked
package io.evenkeel.app.http;

import org.jspecify.annotations.NullMarked;
