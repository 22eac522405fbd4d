package io.quorate.tuples.service;

import io.quorate.DeniedException;
import io.quorate.tuples.state.StoredLoan;
import io.quorate.tuples.state.StoredSpace;
import io.quorate.tuples.state.StoredTuple;
import io.quorate.tuples.state.TupleCaller;
import io.quorate.tuples.state.TupleStore;
import io.quorate.tuples.state.UndoableEdit;
import io.quorate.tuples.wire.TupleLimits;
import io.quorate.tuples.wire.TupleOperation;
import io.quorate.tuples.wire.TupleReply;
import io.quorate.tuples.wire.TupleReply.OperationResult;
import io.quorate.tuples.wire.TupleTerms;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs one caller's operations on one space. It checks each against the space's rules and policy, and calls the
 * triggers after each change. All changes go through the edit, which the caller commits or undoes.
 */
record TupleOperationRunner(
        TupleStore store, PoliciesAndTriggers extensions, StoredSpace space, TupleCaller caller, UndoableEdit edit) {
    /** Runs the operations in order, and stops after a required one that does not succeed. */
    TupleReply run(List<TupleOperation> ops) {
        List<OperationResult> results = new ArrayList<>(ops.size());
        int searches = 0;
        for (TupleOperation op : ops) {
            searches += op.kind().hasPattern() ? 1 : 0;
            TupleLimits.require(
                    searches <= TupleLimits.SEARCHES, "operations with a pattern in one step", TupleLimits.SEARCHES);
            admit(op);
            OperationResult found = apply(op);
            results.add(found);
            if (op.required() && !found.succeeded()) {
                return new TupleReply(false, results);
            }
        }
        return new TupleReply(true, results);
    }

    /** Throws {@link DeniedException} unless the space's list of inserters and its policy allow the operation. */
    void admit(TupleOperation op) {
        if ((op.kind().hasTuple() || op.kind() == TupleOperation.Kind.ABSENT)
                && !caller.isAmong(space.rules.inserters())) {
            throw new DeniedException(caller.identity() + " may not insert into the space '" + space.name + "'.");
        }
        extensions.requireAllowedByPolicy(space, caller, op, edit.nowMillis);
    }

    /**
     * Tries an operation that may wait. Unless there are as many matches as it needs, it changes nothing and does not
     * succeed.
     */
    OperationResult attempt(TupleOperation op) {
        List<StoredTuple> rows = find(op, op.awaited(), op.awaited());
        return rows.isEmpty() ? OperationResult.NOTHING : grant(op, rows);
    }

    /** Completes an operation that may wait, using the first of these matches. There must be enough of them. */
    OperationResult grant(TupleOperation op, Collection<StoredTuple> matches) {
        return switch (op.kind()) {
            case ENOUGH -> OperationResult.SUCCESS;
            case READ -> found(matches.stream().limit(op.amount()).toList(), 0);
            case TAKE -> take(List.of(matches.iterator().next()));
            default -> change(op, matches.iterator().next());
        };
    }

    private OperationResult apply(TupleOperation op) {
        return switch (op.kind()) {
            case OUT -> inserted(op, null);
            case READ -> found(find(op, 1, op.amount()), 0);
            case TAKE -> take(find(op, 1, op.amount()));
            case ENOUGH -> attempt(op);
            case COUNT -> {
                long count = space.count(op.pattern(), row -> row.isAvailableTo(op, caller));
                yield new OperationResult(count > 0, count, List.of());
            }
            case ABSENT -> new OperationResult(isAbsent(op), 0, List.of());
            case CAS -> isAbsent(op) ? inserted(op, null) : OperationResult.NOTHING;
            case REPLACE, RENEW, BORROW -> {
                List<StoredTuple> match = find(op, 1, 1);
                yield match.isEmpty() ? OperationResult.NOTHING : change(op, match.get(0));
            }
            case EXTEND, GIVE_BACK, CONSUME -> onLoan(op);
            case PAGE -> page(op);
        };
    }

    private List<StoredTuple> find(TupleOperation op, long least, long most) {
        return space.find(op.pattern(), least, most, row -> row.isAvailableTo(op, caller));
    }

    /**
     * Also sees tuples that are on loan or hidden from the caller. Otherwise {@code cas} could insert a second copy of
     * a lock's tuple.
     */
    private boolean isAbsent(TupleOperation op) {
        return space.find(op.pattern(), 1, 1, row -> true).isEmpty();
    }

    private OperationResult inserted(TupleOperation op, @Nullable StoredTuple replaced) {
        TupleTerms tupleTerms = op.tupleTerms();
        StoredTuple row = edit.insert(
                space,
                op.tuple(),
                tupleTerms.readers(),
                tupleTerms.takers(),
                tupleTerms.endsWithSession() ? caller.session() : 0,
                tupleTerms.ttlMillis() == 0 ? 0 : edit.nowMillis + tupleTerms.ttlMillis());
        extensions.onChange(replaced, row, caller, edit);
        return new OperationResult(true, row.number, replaced == null ? List.of() : List.of(replaced.fields));
    }

    private OperationResult take(List<StoredTuple> rows) {
        rows.forEach(edit::remove);
        rows.forEach(row -> extensions.onChange(row, null, caller, edit));
        return found(rows, 0);
    }

    private OperationResult change(TupleOperation op, StoredTuple match) {
        if (op.kind() == TupleOperation.Kind.REPLACE) {
            edit.remove(match);
            return inserted(op, match);
        }
        if (op.kind() == TupleOperation.Kind.RENEW) {
            edit.renew(match, op.amount());
            return OperationResult.SUCCESS;
        }
        return found(List.of(match), edit.lend(match, caller, op.amount()));
    }

    private OperationResult onLoan(TupleOperation op) {
        StoredLoan lease = store.leases.get(op.subject());
        if (lease == null
                || !lease.row().space.equals(space)
                || !lease.borrower().identity().equals(caller.identity())) {
            return OperationResult.NOTHING;
        }
        switch (op.kind()) {
            case EXTEND -> edit.extend(lease, op.amount());
            case GIVE_BACK -> edit.giveBack(lease);
            default -> {
                edit.remove(lease.row());
                extensions.onChange(lease.row(), null, caller, edit);
            }
        }
        return OperationResult.SUCCESS;
    }

    /**
     * Reads one page of a scan. The result's number is that of the tuple after which the next page starts, or 0 at the
     * end.
     */
    private OperationResult page(TupleOperation op) {
        List<StoredTuple> rows = new ArrayList<>();
        long[] bytes = {0};
        BooleanSupplier full = () -> bytes[0] >= TupleLimits.PAGE_BYTES || rows.size() >= op.amount();
        space.search(op.pattern(), op.subject(), 1, row -> {
            if (row.isAvailableTo(op, caller)) {
                rows.add(row);
                bytes[0] += row.fields.length;
            }
            return !full.getAsBoolean();
        });
        return found(rows, full.getAsBoolean() ? rows.get(rows.size() - 1).number : 0);
    }

    private static OperationResult found(List<StoredTuple> rows, long number) {
        return new OperationResult(
                !rows.isEmpty(), number, rows.stream().map(row -> row.fields).toList());
    }
}
