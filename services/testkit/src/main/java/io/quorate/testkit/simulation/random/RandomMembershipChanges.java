package io.quorate.testkit.simulation.random;

import static java.util.Objects.requireNonNull;

import io.quorate.membership.Member;
import io.quorate.membership.View;
import io.quorate.membership.ViewAmendment;
import io.quorate.protocol.batch.ReconfigurationBundle;
import io.quorate.testkit.simulation.Simulation;
import io.quorate.testkit.simulation.clients.MembershipOperator;
import io.quorate.testkit.simulation.cluster.MembershipChangeKind;
import io.quorate.testkit.simulation.cluster.SimulationContext;
import io.quorate.testkit.simulation.cluster.SimulationSetup;
import io.quorate.testkit.simulation.service.HashService;
import io.quorate.testkit.simulation.world.SimulatedWorld;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Makes random membership changes during a run, one at a time, through the {@link MembershipOperator}. It leaves out a change if
 * the new view would have more faulty replicas than it tolerates.
 *
 * <p>The changes add, remove, replace and move replicas, up to eight and under old ids too, or set f, the weights, the
 * leader or the service's version. Some are invalid on purpose.
 */
final class RandomMembershipChanges {
    private static final int MOST_REPLICAS = 8;

    private final SimulationContext context;
    private final SimulatedWorld world;
    private final MembershipOperator operator;
    private final List<MembershipChangeKind> shifts = new ArrayList<>();
    private final int gapMillis;
    private final boolean likesWeights;
    private boolean stopped;

    RandomMembershipChanges(Simulation simulation) {
        context = simulation.context;
        world = context.world;
        operator = simulation.operator();
        likesWeights = !context.setup.heavy.isEmpty();
        gapMillis = 200 << world.random().nextInt(4);
        for (MembershipChangeKind kind : MembershipChangeKind.values()) {
            boolean ofMembers = kind.compareTo(MembershipChangeKind.REPLACE) <= 0;
            int weight =
                    ofMembers ? 1 + world.random().nextInt(6) : world.random().nextInt(2);
            shifts.addAll(Collections.nCopies(weight, kind));
        }
    }

    void start() {
        world.schedule().afterMillis(1 + world.random().nextInt(gapMillis), () -> {
            if (!stopped) {
                if (operator.isDone()) {
                    boolean unweighted =
                            likesWeights && context.views.current().heavy().isEmpty();
                    change(unweighted && world.chance(0.6) ? MembershipChangeKind.WEIGH : world.pick(shifts));
                }
                start();
            }
        });
    }

    void stop() {
        stopped = true;
    }

    private void change(MembershipChangeKind kind) {
        View view = context.views.current();
        Member target = world.chance(0.3)
                ? requireNonNull(view.listed(world.pick(List.of(view.firstLeader(), view.leader(1)))))
                : world.pick(view.everyone());
        int id = target.id();
        switch (kind) {
            case ADD -> {
                if (view.everyone().size() < MOST_REPLICAS) {
                    operator.enlist(freeId(view), world.spread(2000));
                }
            }
            case REPLACE -> {
                boolean tolerated = view.member(id) == null || context.budget.allows(view, id);
                if (tolerated && isReusable(id)) {
                    operator.enlist(id, world.spread(2000));
                }
            }
            case REMOVE -> amend(new ViewAmendment.Remove(id), ReconfigurationBundle.ANY_LEADER);
            case MOVE ->
                amend(
                        new ViewAmendment.Enlist(target.at(target.host(), target.port() + 1)),
                        ReconfigurationBundle.ANY_LEADER);
            case SET_F ->
                amend(
                        new ViewAmendment.SetF(
                                world.chance(0.5) ? null : world.random().nextInt(3)),
                        id);
            case LEAD -> amend(new ViewAmendment.None(), id);
            case WEIGH ->
                amend(weighing(new ViewAmendment.None()), world.chance(0.5) ? id : ReconfigurationBundle.ANY_LEADER);
            case UPGRADE -> amend(new ViewAmendment.Upgrade(1 + world.random().nextInt(HashService.VERSION)), id);
        }
    }

    /**
     * Adds a choice of heavy replicas to an amendment. Sometimes the choice is invalid on purpose: too few, too many,
     * or a learner.
     */
    private ViewAmendment weighing(ViewAmendment first) {
        View next = first.applyTo(context.views.current());
        List<Integer> all = next.everyone().stream().map(Member::id).toList();
        int count = world.chance(0.15) ? world.random().nextInt(5) : 2 * next.f();
        return new ViewAmendment.Weigh(
                first,
                next.members().isEmpty()
                        ? List.of()
                        : SimulationSetup.some(world.chance(0.1) ? all : next.ids(), count, world.random()));
    }

    /**
     * Sends a change if the new view tolerates the present faults. An invalid change is always sent, to check that the
     * replicas refuse it.
     */
    private void amend(ViewAmendment plain, int leader) {
        boolean resizes = plain instanceof ViewAmendment.Remove || plain instanceof ViewAmendment.SetF;
        ViewAmendment amendment = resizes && likesWeights && world.chance(0.5) ? weighing(plain) : plain;
        View view = context.views.current();
        if (amendment.objection(view) != null || context.budget.allows(amendment.applyTo(view), -1)) {
            operator.amend(amendment, leader);
        }
    }

    /**
     * Picks an unused id, and often the lowest. That covers the reuse of a removed replica's id, and a new replica that
     * is dialled by the others, since the higher id dials.
     */
    private int freeId(View view) {
        List<Integer> free = IntStream.range(0, 110)
                .filter(id -> view.listed(id) == null)
                .filter(id -> !context.machines.containsKey(id)
                        || (requireNonNull(context.machines.get(id)).isRetired() && isReusable(id)))
                .boxed()
                .toList();
        return world.chance(0.6) ? free.get(0) : world.pick(free);
    }

    /**
     * Whether new keys may take over this id. The checkers identify a liar by its id, so a liar's id is never reused.
     */
    private boolean isReusable(int id) {
        return !requireNonNull(context.machines.get(id)).misleads();
    }
}
