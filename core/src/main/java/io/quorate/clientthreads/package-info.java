/**
 * The threads that a client has besides its event loop, and the background work that runs on them. The application's
 * callbacks and the library's own renewals and clean-ups run on separate threads, so a callback that blocks cannot make
 * a lease expire. The bundled clients share this code. Start with {@code ClientThreads}, and then read
 * {@code BackgroundCalls}. It depends only on the API.
 */
@NullMarked
package io.quorate.clientthreads;

import org.jspecify.annotations.NullMarked;
