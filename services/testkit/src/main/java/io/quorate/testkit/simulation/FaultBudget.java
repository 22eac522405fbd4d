package io.quorate.testkit.simulation;

import io.quorate.membership.Member;
import io.quorate.membership.View;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Keeps the faults within the f of every view that anyone may act in. */
final class FaultBudget {
    private final Stage stage;

    /** What a change that has been signed would make of the view that it names. */
    private @Nullable View promised;

    FaultBudget(Stage stage) {
        this.stage = stage;
    }

    /** Whether this replica may lose its votes, diverge or lie. */
    boolean hasRoomFor(SimulatedReplica victim) {
        View current = stage.views.current();
        View next = upcoming();
        Member entry = victim.entry();
        return (current.lists(entry) && fits(current, victim, SimulatedReplica::countsTowardF))
                && (next == null || fits(next, victim, SimulatedReplica::countsTowardF))
                // Whoever is behind still counts on the members of an earlier view not to lie.
                && stage.views.all().stream()
                        .filter(view -> view.lists(entry))
                        .allMatch(view -> fits(view, victim, SimulatedReplica::misleads));
    }

    /** Whether the view tolerates the faults that there are, and one of the replica with this id if it is not -1. */
    boolean allows(View next, int failing) {
        return next.everyone().stream()
                        .filter(member -> member.id() == failing || is(member, SimulatedReplica::countsTowardF))
                        .count()
                <= next.f();
    }

    void promise(View next) {
        promised = next;
    }

    @Nullable
    View upcoming() {
        return promised != null && promised.number() == stage.views.current().number() ? promised : null;
    }

    private boolean fits(View view, SimulatedReplica victim, Predicate<SimulatedReplica> faulty) {
        return view.everyone().stream()
                        .filter(member -> member.id() != victim.address() && is(member, faulty, view))
                        .count()
                < view.f();
    }

    private boolean is(Member member, Predicate<SimulatedReplica> faulty) {
        return is(member, faulty, stage.views.current());
    }

    /** A member whose new keys are not running yet is down for as long as the operator takes. */
    private boolean is(Member member, Predicate<SimulatedReplica> faulty, View view) {
        SimulatedReplica machine = stage.machines.get(member.id());
        if (machine != null && machine.entry().hasKeysOf(member)) {
            return faulty.test(machine);
        }
        return view.number() == stage.views.current().number() && view.member(member.id()) != null;
    }
}
