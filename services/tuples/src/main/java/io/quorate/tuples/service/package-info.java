/**
 * The tuple space as replicas run it. Start at {@link io.quorate.tuples.service.TupleSpaceService}. An operator can
 * extend it with a {@link io.quorate.tuples.service.Policy}, which allows or denies operations, or a
 * {@link io.quorate.tuples.service.Trigger}, which reacts to changes.
 *
 * <p>The other classes here run requests, and must be deterministic. The data that they work on is in the internal
 * package {@code io.quorate.tuples.state}.
 */
@NullMarked
package io.quorate.tuples.service;

import org.jspecify.annotations.NullMarked;
