/** The bytes of tuples, requests and answers, which client and service share. It depends on neither. */
@NullMarked
package io.quorate.tuples.wire;

import org.jspecify.annotations.NullMarked;
