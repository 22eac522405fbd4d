package io.quorate.testkit.simulation.check;

import io.quorate.Service;
import io.quorate.chain.Bundle;
import io.quorate.crypto.Digest;
import io.quorate.host.Host;
import io.quorate.message.Message;
import io.quorate.message.PeerMessage;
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
 * Walks everything that a node can reach, and objects to any collection that is longer than its limit. It needs no
 * list of queues, so a new one is covered from its first day.
 */
public final class QueueChecker {
    /** Above all that a run's clients, sessions and views account for, and below the size of a flood. */
    public static final int USUAL_LIMIT = 1024;

    /** The fields whose stated limit is higher. */
    private static final Map<String, Integer> LIMITS = Map.of("Responder.reads", 16_384, "DirectCalls.waiting", 8192);

    private record Reached(String name, Object value) {}

    private record Named(String name, Field field) {}

    private static final ClassValue<List<Named>> FIELDS = new ClassValue<>() {
        @Override
        protected List<Named> computeValue(Class<?> type) {
            // The host leads to the storage, whose index grows with the period.
            String name = type.getName();
            if (!name.startsWith("io.quorate.")
                    || name.startsWith("io.quorate.testkit.")
                    || type == Host.class
                    || type.isHidden()) {
                return List.of();
            }
            return Stream.of(type.getDeclaredFields())
                    .filter(field -> !Modifier.isStatic(field.getModifiers()) && !field.isSynthetic())
                    .filter(field -> !field.getType().isPrimitive() && field.getType() != Service.class)
                    // On the module path core stays closed, and only a service is under test.
                    .filter(Field::trySetAccessible)
                    .map(field -> new Named(type.getSimpleName() + "." + field.getName(), field))
                    .toList();
        }
    };

    private QueueChecker() {}

    /** Says which queue is too long, if one is. */
    public static Optional<String> overflow(String owner, Object node) {
        return overflow(owner, node, Long.MAX_VALUE);
    }

    /** Also objects if the arrays, bundles and messages in all queues together are more than this. */
    public static Optional<String> overflow(String owner, Object node, long mostBytes) {
        long bytes = 0;
        Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        Deque<Reached> left = new ArrayDeque<>(List.of(new Reached("", node)));
        while (!left.isEmpty()) {
            Reached next = left.removeLast();
            int ownBytes = bytesOf(next.value);
            bytes += ownBytes;
            if (bytes > mostBytes) {
                return Optional.of(owner + " holds more than " + mostBytes + " bytes, some of them in " + next.name);
            }
            if (ownBytes > 0) {
                continue; // How many entries one message holds is limited by its decoder.
            }
            Object value = next.value instanceof Map<?, ?> map ? map.values() : next.value;

            if (value instanceof Collection<?> queue) {
                int limit = LIMITS.getOrDefault(next.name, USUAL_LIMIT);
                if (queue.size() > limit) {
                    return Optional.of(owner + " holds " + queue.size() + " entries in " + next.name
                            + ", whose limit is " + limit);
                }
                for (Object entry : queue) {
                    if (isWorthVisiting(entry) && seen.add(entry)) {
                        left.add(new Reached(next.name, entry));
                    }
                }
            }
            for (Named field : FIELDS.get(value.getClass())) {
                Object held = read(field.field, value);
                if (held != null && isWorthVisiting(held) && seen.add(held)) {
                    left.add(new Reached(field.name, held));
                }
            }
        }
        return Optional.empty();
    }

    /** What the fields of one of the library's objects refer to. */
    public static List<Object> heldBy(Object owner) {
        return FIELDS.get(owner.getClass()).stream()
                .flatMap(field -> Stream.ofNullable(read(field.field, owner)))
                .toList();
    }

    private static int bytesOf(Object value) {
        if (value instanceof byte[] array) {
            return array.length;
        }
        if (value instanceof Bundle bundle) {
            return bundle.size();
        }
        return value instanceof Message message ? 1 + message.encodedBytes() : 0;
    }

    private static boolean isWorthVisiting(@Nullable Object value) {
        return value != null
                && !(value instanceof Number
                        || value instanceof Digest
                        || value instanceof PeerMessage.Mark);
    }

    private static @Nullable Object read(Field field, Object owner) {
        try {
            return field.get(owner);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(field + " was made accessible", e);
        }
    }
}
