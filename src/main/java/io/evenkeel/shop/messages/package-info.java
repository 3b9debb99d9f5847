/** All that the services share: the order as it is announced, the replies to it, and the names of topics and groups. */
@NullMarked
package io.evenkeel.shop.messages;

import org.jspecify.annotations.NullMarked;
