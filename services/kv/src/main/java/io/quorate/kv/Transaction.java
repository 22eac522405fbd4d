package io.quorate.kv;

import io.quorate.codec.ByteReader;
import io.quorate.codec.MalformedException;
import io.quorate.kv.wire.KvOperation;
import io.quorate.kv.wire.KvRequest;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * If all these conditions hold, then these operations, otherwise those. Immutable.
 *
 * <p>It is atomic: the operations run in order, each sees the writes before it, and together they are one revision. If
 * one fails, none has happened. The caller needs the rights for both branches.
 *
 * <p>It may have 65,536 conditions and operations in all. Running one with more throws {@link
 * IllegalArgumentException}.
 */
public final class Transaction {
    private final List<Condition> conditions;
    private final List<Operation<?>> then;
    private final List<Operation<?>> otherwise;

    private Transaction(List<Condition> conditions, List<Operation<?>> then, List<Operation<?>> otherwise) {
        this.conditions = conditions;
        this.then = then;
        this.otherwise = otherwise;
    }

    /** Starts a transaction that has these conditions. */
    public static Transaction when(Condition... conditions) {
        return new Transaction(List.of(conditions), List.of(), List.of());
    }

    /** A transaction that always runs these operations. */
    public static Transaction of(Operation<?>... operations) {
        return when().then(operations);
    }

    /** A transaction that always runs these operations. */
    public static Transaction of(List<? extends Operation<?>> operations) {
        return new Transaction(List.of(), List.copyOf(operations), List.of());
    }

    /** This transaction, with further operations for when the conditions hold. */
    public Transaction then(Operation<?>... operations) {
        return new Transaction(conditions, join(then, operations), otherwise);
    }

    /** This transaction, with further operations for when a condition does not hold. */
    public Transaction otherwise(Operation<?>... operations) {
        return new Transaction(conditions, then, join(otherwise, operations));
    }

    KvRequest request() {
        return new KvRequest.Transact(
                conditions.stream().map(condition -> condition.check).toList(), ops(then), ops(otherwise));
    }

    Outcome outcome(ByteReader in) throws MalformedException {
        boolean held = in.getBoolean();
        Map<Operation<?>, Object> results = new HashMap<>();
        for (Operation<?> operation : held ? then : otherwise) {
            results.put(operation, operation.result.decode(in));
        }
        return new Outcome(held, results, in.getLong());
    }

    private static List<KvOperation> ops(List<Operation<?>> operations) {
        return operations.stream().map(operation -> operation.op).toList();
    }

    private static List<Operation<?>> join(List<Operation<?>> first, Operation<?>[] more) {
        return Stream.concat(first.stream(), List.of(more).stream()).toList();
    }
}
