package io.quorate.testkit.simulation.cluster;

import io.quorate.membership.Member;
import io.quorate.membership.View;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether one more fault, or a membership change, keeps the number of faulty replicas within f. It considers
 * the current view, the view that a signed change would create, and for lies also every earlier view. Beyond f faults
 * the protocol promises nothing, so a run that exceeded them could fail without a bug.
 *
 * <p>A replica that forges checkpoints counts only while it does so. One that has told any other lie counts for the
 * rest of the run, and nothing is promised of it.
 */
public final class FaultBudget {
    private final SimulationContext context;

    /** The result of applying the latest signed change to the view that it names. It still has that view's number. */
    private @Nullable View promised;

    FaultBudget(SimulationContext context) {
        this.context = context;
    }

    /** Whether this replica may lose its votes, diverge or lie. */
    public boolean hasRoomFor(SimulatedReplica victim) {
        View current = context.views.current();
        View next = upcoming();
        Member entry = victim.entry();
        return (current.lists(entry) && fits(current, victim, SimulatedReplica::countsTowardF))
                && (next == null || fits(next, victim, SimulatedReplica::countsTowardF))
                // A party that is behind still relies on the members of an earlier view not to lie.
                && context.views.all().stream()
                        .filter(view -> view.lists(entry))
                        .allMatch(view -> fits(view, victim, SimulatedReplica::misleads));
    }

    /** Whether a view tolerates the present faults, plus a fault of the replica {@code failing} unless that is -1. */
    public boolean allows(View next, int failing) {
        return next.everyone().stream()
                        .filter(member -> member.id() == failing || is(member, SimulatedReplica::countsTowardF))
                        .count()
                <= next.f();
    }

    public void promise(View next) {
        promised = next;
    }

    @Nullable
    View upcoming() {
        return promised != null && promised.number() == context.views.current().number() ? promised : null;
    }

    private boolean fits(View view, SimulatedReplica victim, Predicate<SimulatedReplica> faulty) {
        return view.everyone().stream()
                        .filter(member -> member.id() != victim.address() && is(member, faulty, view))
                        .count()
                < view.f();
    }

    private boolean is(Member member, Predicate<SimulatedReplica> faulty) {
        return is(member, faulty, context.views.current());
    }

    /**
     * Applies the test to a member's machine. A member of the current view whose machine does not have its keys yet
     * counts as faulty, because it is down until the operator installs it.
     */
    private boolean is(Member member, Predicate<SimulatedReplica> faulty, View view) {
        SimulatedReplica machine = context.machines.get(member.id());
        if (machine != null && machine.entry().hasKeysOf(member)) {
            return faulty.test(machine);
        }
        return view.number() == context.views.current().number() && view.member(member.id()) != null;
    }
}
