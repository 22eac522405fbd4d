package io.quorate.tuples.service;

import static java.util.Objects.requireNonNull;

import io.quorate.DeniedException;
import io.quorate.LocalFailureException;
import io.quorate.ServiceException;
import io.quorate.tuples.Pattern;
import io.quorate.tuples.SpaceRules;
import io.quorate.tuples.Tuple;
import io.quorate.tuples.state.StoredSpace;
import io.quorate.tuples.state.StoredTuple;
import io.quorate.tuples.state.TupleCaller;
import io.quorate.tuples.state.UndoableEdit;
import io.quorate.tuples.wire.SpaceSettings;
import io.quorate.tuples.wire.TupleFields;
import io.quorate.tuples.wire.TupleLimits;
import io.quorate.tuples.wire.TupleOperation;
import io.quorate.tuples.wire.TupleTerms;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Holds the policies and triggers that are installed on this replica, and calls them. They are the operator's code, so
 * they get only a restricted view of the space. A policy that throws denies the operation.
 */
final class PoliciesAndTriggers {
    private record Asked(String caller, Policy.Action action, TupleOperation op) implements Policy.Attempt {
        @Override
        public Optional<Pattern> pattern() {
            return op.kind().hasPattern() ? Optional.of(Pattern.of(values(op.pattern()))) : Optional.empty();
        }

        @Override
        public Optional<Tuple> tuple() {
            return op.kind().hasTuple() ? Optional.of(Tuple.of(values(op.tuple()))) : Optional.empty();
        }

        @Override
        public boolean onPlainTerms() {
            return op.tupleTerms().equals(TupleTerms.PLAIN);
        }

        private static Object[] values(byte[] fields) {
            return TupleFields.decode(fields).toArray();
        }
    }

    private record Changed(Optional<Tuple> removed, Optional<Tuple> inserted, Optional<String> caller)
            implements Trigger.Change {}

    private final Map<String, Policy> policies;
    private final Map<String, Trigger> triggers;

    PoliciesAndTriggers(Map<String, Policy> policies, Map<String, Trigger> triggers) {
        this.policies = Map.copyOf(policies);
        this.triggers = Map.copyOf(triggers);
        policies.keySet().forEach(TupleLimits::name);
        triggers.keySet().forEach(TupleLimits::name);
        if (triggers.containsKey(SpaceRules.RENAME)) {
            throw new IllegalArgumentException("The trigger '" + SpaceRules.RENAME + "' is built in.");
        }
    }

    void requireInstalled(SpaceSettings rules) {
        if (rules.policy() != null && !policies.containsKey(rules.policy())) {
            throw new ServiceException("No policy '" + rules.policy() + "' is installed on the replicas.");
        }
        for (String name : rules.triggers()) {
            if (!name.equals(SpaceRules.RENAME) && !triggers.containsKey(name)) {
                throw new ServiceException("No trigger '" + name + "' is installed on the replicas.");
            }
        }
    }

    void requireAllowedByPolicy(StoredSpace space, TupleCaller caller, TupleOperation op, long nowMillis) {
        String policy = space.rules.policy();
        Policy.Action action = policy == null ? null : actionOf(op.kind());
        if (action != null && !allows(space, new Asked(caller.identity(), action, op), nowMillis)) {
            throw new DeniedException(
                    "The policy '" + policy + "' of the space '" + space.name + "' does not allow this operation.");
        }
    }

    private boolean allows(StoredSpace space, Asked asked, long nowMillis) {
        Policy policy = requireNonNull(policies.get(space.rules.policy()));
        try {
            return policy.allows(asked, new View(space, nowMillis));
        } catch (LocalFailureException e) {
            throw e;
        } catch (RuntimeException e) {
            return false;
        }
    }

    /** Returns null for an operation on a loan. The policy allowed the loan, and is not asked again. */
    private static Policy.@Nullable Action actionOf(TupleOperation.Kind kind) {
        return switch (kind) {
            case OUT -> Policy.Action.INSERT;
            case CAS -> Policy.Action.INSERT_IF_ABSENT;
            case REPLACE -> Policy.Action.REPLACE;
            case READ, COUNT, PAGE, ENOUGH -> Policy.Action.READ;
            case ABSENT -> Policy.Action.TEST_ABSENCE;
            case TAKE, BORROW -> Policy.Action.TAKE;
            case RENEW -> Policy.Action.RENEW;
            case EXTEND, GIVE_BACK, CONSUME -> null;
        };
    }

    /**
     * Runs the space's triggers for one change. At least one of the two tuples must be given. The caller is null if the
     * tuple expired or its session ended.
     */
    void onChange(
            @Nullable StoredTuple removed,
            @Nullable StoredTuple inserted,
            @Nullable TupleCaller caller,
            UndoableEdit edit) {
        StoredTuple subject = inserted == null ? requireNonNull(removed) : inserted;
        StoredSpace space = subject.space;
        for (String name : space.rules.triggers()) {
            Trigger trigger = triggers.get(name);
            if (trigger != null) {
                Changed change = new Changed(
                        Optional.ofNullable(removed).map(StoredTuple::toTuple),
                        Optional.ofNullable(inserted).map(StoredTuple::toTuple),
                        Optional.ofNullable(caller).map(TupleCaller::identity));
                trigger.onChange(change, new EditedView(subject, edit));
            } else if (removed != null && inserted != null && caller != null) {
                requireNonNull(space.paths).rename(removed, inserted, caller, edit);
            }
        }
    }

    private static class View implements Contents {
        private final StoredSpace space;
        private final long nowMillis;

        View(StoredSpace space, long nowMillis) {
            this.space = space;
            this.nowMillis = nowMillis;
        }

        final List<StoredTuple> find(Pattern pattern, int limit) {
            return space.find(TupleFields.encode(pattern.fields(), true), 1, limit, row -> true);
        }

        @Override
        public final List<Tuple> rdAll(Pattern pattern, int limit) {
            return find(pattern, limit).stream().map(StoredTuple::toTuple).toList();
        }

        @Override
        public final long count(Pattern pattern) {
            return space.count(TupleFields.encode(pattern.fields(), true), row -> true);
        }

        @Override
        public final Instant time() {
            return Instant.ofEpochMilli(nowMillis);
        }
    }

    private static final class EditedView extends View implements Trigger.Editor {
        private final StoredTuple subject;
        private final UndoableEdit edit;

        EditedView(StoredTuple subject, UndoableEdit edit) {
            super(subject.space, edit.nowMillis);
            this.subject = subject;
            this.edit = edit;
        }

        @Override
        public void out(Tuple tuple) {
            edit.insert(
                    subject.space, TupleFields.encode(tuple.fields(), false), subject.readers, subject.takers, 0, 0);
        }

        @Override
        public List<Tuple> inAll(Pattern pattern, int limit) {
            List<StoredTuple> rows = find(pattern, limit);
            rows.forEach(edit::remove);
            return rows.stream().map(StoredTuple::toTuple).toList();
        }
    }
}
