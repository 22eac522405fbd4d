/**
 * The real client: it takes calls from the application's threads, runs the deterministic client on an event loop, and
 * completes the calls. Start with {@code ClientHandle}, which implements the API, and follow a call through
 * {@code CallSubmitter} into {@code ClientEngine}.
 *
 * <p>Of the runtime's packages it depends only on {@code directory} and {@code support}. The client's protocol itself
 * is in {@code io.quorate.client}.
 */
@NullMarked
package io.quorate.runtime.client;

import org.jspecify.annotations.NullMarked;
