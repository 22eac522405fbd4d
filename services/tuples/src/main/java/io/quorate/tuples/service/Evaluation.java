package io.quorate.tuples.service;

import io.quorate.DeniedException;
import io.quorate.tuples.wire.Answer;
import io.quorate.tuples.wire.Answer.Found;
import io.quorate.tuples.wire.Keeping;
import io.quorate.tuples.wire.Limits;
import io.quorate.tuples.wire.Op;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs one caller's operations on one space. It checks each against the space's rules and policy, and calls the
 * triggers after each change. All changes go through the edit, which the caller commits or undoes.
 */
record Evaluation(Store store, Extensions extensions, Space space, Caller caller, Edit edit) {
    /** Runs the operations in order, and stops after a required one that does not succeed. */
    Answer run(List<Op> ops) {
        List<Found> results = new ArrayList<>(ops.size());
        int searches = 0;
        for (Op op : ops) {
            searches += op.kind().hasPattern() ? 1 : 0;
            Limits.require(searches <= Limits.SEARCHES, "operations with a pattern in one step", Limits.SEARCHES);
            admit(op);
            Found found = apply(op);
            results.add(found);
            if (op.required() && !found.succeeded()) {
                return new Answer(false, results);
            }
        }
        return new Answer(true, results);
    }

    /** Throws {@link DeniedException} unless the space's list of inserters and its policy allow the operation. */
    void admit(Op op) {
        if ((op.kind().hasTuple() || op.kind() == Op.Kind.ABSENT) && !caller.isAmong(space.rules.inserters())) {
            throw new DeniedException(caller.identity() + " may not insert into the space '" + space.name + "'.");
        }
        extensions.requireConsent(space, caller, op, edit.nowMillis);
    }

    /**
     * Tries an operation that may wait. Unless there are as many matches as it needs, it changes nothing and does not
     * succeed.
     */
    Found attempt(Op op) {
        List<Row> rows = find(op, op.awaited(), op.awaited());
        return rows.isEmpty() ? Found.NOTHING : grant(op, rows);
    }

    /** Completes an operation that may wait, using the first of these matches. There must be enough of them. */
    Found grant(Op op, Collection<Row> matches) {
        return switch (op.kind()) {
            case ENOUGH -> Found.SUCCESS;
            case READ -> found(matches.stream().limit(op.amount()).toList(), 0);
            case TAKE -> take(List.of(matches.iterator().next()));
            default -> change(op, matches.iterator().next());
        };
    }

    private Found apply(Op op) {
        return switch (op.kind()) {
            case OUT -> inserted(op, null);
            case READ -> found(find(op, 1, op.amount()), 0);
            case TAKE -> take(find(op, 1, op.amount()));
            case ENOUGH -> attempt(op);
            case COUNT -> {
                long count = space.count(op.pattern(), row -> row.isAvailableTo(op, caller));
                yield new Found(count > 0, count, List.of());
            }
            case ABSENT -> new Found(isAbsent(op), 0, List.of());
            case CAS -> isAbsent(op) ? inserted(op, null) : Found.NOTHING;
            case REPLACE, RENEW, BORROW -> {
                List<Row> match = find(op, 1, 1);
                yield match.isEmpty() ? Found.NOTHING : change(op, match.get(0));
            }
            case EXTEND, GIVE_BACK, CONSUME -> onLoan(op);
            case PAGE -> page(op);
        };
    }

    private List<Row> find(Op op, long least, long most) {
        return space.find(op.pattern(), least, most, row -> row.isAvailableTo(op, caller));
    }

    /**
     * Also sees tuples that are on loan or hidden from the caller. Otherwise {@code cas} could insert a second copy of
     * a lock's tuple.
     */
    private boolean isAbsent(Op op) {
        return space.find(op.pattern(), 1, 1, row -> true).isEmpty();
    }

    private Found inserted(Op op, @Nullable Row replaced) {
        Keeping keeping = op.keeping();
        Row row = edit.insert(
                space,
                op.tuple(),
                keeping.readers(),
                keeping.takers(),
                keeping.endsWithSession() ? caller.session() : 0,
                keeping.ttlMillis() == 0 ? 0 : edit.nowMillis + keeping.ttlMillis());
        extensions.onChange(replaced, row, caller, edit);
        return new Found(true, row.number, replaced == null ? List.of() : List.of(replaced.fields));
    }

    private Found take(List<Row> rows) {
        rows.forEach(edit::remove);
        rows.forEach(row -> extensions.onChange(row, null, caller, edit));
        return found(rows, 0);
    }

    private Found change(Op op, Row match) {
        if (op.kind() == Op.Kind.REPLACE) {
            edit.remove(match);
            return inserted(op, match);
        }
        if (op.kind() == Op.Kind.RENEW) {
            edit.renew(match, op.amount());
            return Found.SUCCESS;
        }
        return found(List.of(match), edit.lend(match, caller, op.amount()));
    }

    private Found onLoan(Op op) {
        Lease lease = store.leases.get(op.subject());
        if (lease == null
                || !lease.row().space.equals(space)
                || !lease.borrower().identity().equals(caller.identity())) {
            return Found.NOTHING;
        }
        switch (op.kind()) {
            case EXTEND -> edit.extend(lease, op.amount());
            case GIVE_BACK -> edit.giveBack(lease);
            default -> {
                edit.remove(lease.row());
                extensions.onChange(lease.row(), null, caller, edit);
            }
        }
        return Found.SUCCESS;
    }

    /**
     * Reads one page of a scan. The result's number is that of the tuple after which the next page starts, or 0 at the
     * end.
     */
    private Found page(Op op) {
        List<Row> rows = new ArrayList<>();
        long[] bytes = {0};
        BooleanSupplier full = () -> bytes[0] >= Limits.PAGE_BYTES || rows.size() >= op.amount();
        space.search(op.pattern(), op.subject(), 1, row -> {
            if (row.isAvailableTo(op, caller)) {
                rows.add(row);
                bytes[0] += row.fields.length;
            }
            return !full.getAsBoolean();
        });
        return found(rows, full.getAsBoolean() ? rows.get(rows.size() - 1).number : 0);
    }

    private static Found found(List<Row> rows, long number) {
        return new Found(
                !rows.isEmpty(), number, rows.stream().map(row -> row.fields).toList());
    }
}
