package io.quorate.testkit.simulation.check;

import io.quorate.Service;
import io.quorate.codec.Encodable;
import io.quorate.host.ReplicaHost;
import io.quorate.membership.Member;
import io.quorate.membership.View;
import io.quorate.message.Message;
import io.quorate.message.PeerMessage;
import io.quorate.protocol.batch.Bundle;
import io.quorate.protocol.vote.QuorumCertificate;
import io.quorate.protocol.vote.Vote;
import io.quorate.protocol.vote.VoteSubject;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Checks that a node's memory is bounded. It walks by reflection through every object that the node can reach, and
 * reports any collection that is longer than its limit. It needs no list of queues, so a new queue is covered as soon
 * as it is written.
 *
 * <p>The simulation applies it to each correct replica and client every four simulated seconds. All of a replica's
 * collections together may hold at most half of the cluster's largest heap.
 */
public final class QueueChecker {
    /**
     * The limit for most collections. It is above what a run's clients, sessions and views can account for, and below
     * the size of a flood.
     */
    public static final int USUAL_LIMIT = 1024;

    /**
     * The fields that may grow longer, because their own limit is higher or counts bytes. A key is a simple class name
     * and a field name, so it must follow a rename of either.
     */
    private static final Map<String, Integer> LIMITS =
            Map.of("FairQueue.queues", 16_384, "DirectCallDispatcher.waiting", 8192);

    /**
     * The classes that are not walked. Their decoders limit them to a few entries, and a replica keeps many of them.
     */
    private static final Set<Class<?>> BOUNDED = Set.of(
            PeerMessage.Mark.class, VoteSubject.class, Vote.class, QuorumCertificate.class, View.class, Member.class);

    private record Reached(String name, Object value, Shape shape) {}

    private record Named(String name, Field field) {}

    /**
     * How the objects of a class are inspected. It is computed once for each class, because tests for interfaces are
     * slow.
     */
    private enum Kind {
        /** It holds nothing that can grow. */
        FIXED,
        /** Only its size in bytes is counted. Its decoder already limits the entries of one message. */
        BYTES,
        MAP,
        COLLECTION,
        FIELDS
    }

    private record Shape(Kind kind, List<Named> fields) {}

    private static final ClassValue<Shape> SHAPES = new ClassValue<>() {
        @Override
        protected Shape computeValue(Class<?> type) {
            List<Named> fields = fieldsOf(type);
            return new Shape(kindOf(type, fields), fields);
        }
    };

    private QueueChecker() {}

    /** Says which queue is too long, if one is. */
    public static Optional<String> overflow(String owner, Object node) {
        return overflow(owner, node, Long.MAX_VALUE);
    }

    /**
     * Says which queue is too long, or reports that all reachable arrays, bundles and messages together exceed
     * {@code mostBytes}.
     */
    public static Optional<String> overflow(String owner, Object node, long mostBytes) {
        long bytes = 0;
        Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>(2048));
        Deque<Reached> left = new ArrayDeque<>();
        reach("", node, seen, left);
        while (!left.isEmpty()) {
            Reached next = left.removeLast();
            if (next.shape.kind == Kind.BYTES) {
                bytes += bytesOf(next.value);
                if (bytes > mostBytes) {
                    return Optional.of(
                            owner + " holds more than " + mostBytes + " bytes, some of them in " + next.name);
                }
                continue;
            }
            if (next.shape.kind != Kind.FIELDS) {
                Collection<?> queue =
                        next.shape.kind == Kind.MAP ? ((Map<?, ?>) next.value).values() : (Collection<?>) next.value;
                int limit = LIMITS.getOrDefault(next.name, USUAL_LIMIT);
                if (queue.size() > limit) {
                    return Optional.of(owner + " holds " + queue.size() + " entries in " + next.name
                            + ", whose limit is " + limit);
                }
                queue.forEach(entry -> reach(next.name, entry, seen, left));
            }
            for (Named field : next.shape.fields) {
                reach(field.name, read(field.field, next.value), seen, left);
            }
        }
        return Optional.empty();
    }

    /** What the fields of one of the library's objects refer to. */
    public static List<Object> heldBy(Object owner) {
        return SHAPES.get(owner.getClass()).fields.stream()
                .flatMap(field -> Stream.ofNullable(read(field.field, owner)))
                .toList();
    }

    private static void reach(String name, @Nullable Object value, Set<Object> seen, Deque<Reached> left) {
        if (value != null) {
            Shape shape = SHAPES.get(value.getClass());
            if (shape.kind != Kind.FIXED && seen.add(value)) {
                left.add(new Reached(name, value, shape));
            }
        }
    }

    private static Kind kindOf(Class<?> type, List<Named> fields) {
        if (type == byte[].class || Bundle.class.isAssignableFrom(type) || Message.class.isAssignableFrom(type)) {
            return Kind.BYTES;
        }
        if (Map.class.isAssignableFrom(type)) {
            return Kind.MAP;
        }
        if (Collection.class.isAssignableFrom(type)) {
            return Kind.COLLECTION;
        }
        return fields.isEmpty() || BOUNDED.contains(type) ? Kind.FIXED : Kind.FIELDS;
    }

    private static List<Named> fieldsOf(Class<?> type) {
        // The host is left out because it leads to the storage, whose index grows with the checkpoint period.
        String name = type.getName();
        if (!name.startsWith("io.quorate.")
                || name.startsWith("io.quorate.testkit.")
                || type == ReplicaHost.class
                || type.isHidden()) {
            return List.of();
        }
        return Stream.of(type.getDeclaredFields())
                .filter(field -> !Modifier.isStatic(field.getModifiers()) && !field.isSynthetic())
                .filter(field -> !field.getType().isPrimitive() && field.getType() != Service.class)
                // On the module path core's fields are closed to reflection. That is fine, since only a user's service
                // is under test there.
                .filter(Field::trySetAccessible)
                .map(field -> new Named(type.getSimpleName() + "." + field.getName(), field))
                .toList();
    }

    private static int bytesOf(Object value) {
        return value instanceof byte[] array ? array.length : ((Encodable) value).encodedBytes();
    }

    private static @Nullable Object read(Field field, Object owner) {
        try {
            return field.get(owner);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(field + " was made accessible", e);
        }
    }
}
