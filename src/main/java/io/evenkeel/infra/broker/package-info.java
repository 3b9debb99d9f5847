/** What we need of a message broker, with one package below for each kind. */
@NullMarked
package io.evenkeel.infra.broker;

import org.jspecify.annotations.NullMarked;
