/** A whole cluster inside one JVM, for testing a service. It uses only the API. */
@NullMarked
package io.quorate.testkit;

import org.jspecify.annotations.NullMarked;
