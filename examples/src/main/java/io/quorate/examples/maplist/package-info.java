/** A replicated map from strings to lists of strings, after BFT-SMaRt's BFTMapList: a service and its typed client. */
@NullMarked
package io.quorate.examples.maplist;

import org.jspecify.annotations.NullMarked;
