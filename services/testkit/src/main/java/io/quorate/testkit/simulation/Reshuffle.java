package io.quorate.testkit.simulation;

import static java.util.Objects.requireNonNull;

import io.quorate.chain.Change;
import io.quorate.membership.Amendment;
import io.quorate.membership.Member;
import io.quorate.membership.View;
import io.quorate.testkit.simulation.world.World;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Makes random membership changes during a run, one at a time, through the {@link Operator}. It leaves out a change if
 * the new view would have more faulty replicas than it tolerates.
 */
final class Reshuffle {
    private static final int MOST_REPLICAS = 8;

    private final Stage stage;
    private final World world;
    private final Operator operator;
    private final List<Shift> shifts = new ArrayList<>();
    private final int gapMillis;
    private final boolean likesWeights;
    private boolean stopped;

    Reshuffle(Simulation simulation) {
        stage = simulation.stage;
        world = stage.world;
        operator = simulation.operator();
        likesWeights = !stage.setup.heavy.isEmpty();
        gapMillis = 200 << world.random().nextInt(4);
        for (Shift shift : Shift.values()) {
            boolean ofMembers = shift.compareTo(Shift.REPLACE) <= 0;
            int weight =
                    ofMembers ? 1 + world.random().nextInt(6) : world.random().nextInt(2);
            shifts.addAll(Collections.nCopies(weight, shift));
        }
    }

    void start() {
        world.schedule().afterMillis(1 + world.random().nextInt(gapMillis), () -> {
            if (!stopped) {
                if (operator.isDone()) {
                    boolean unweighted =
                            likesWeights && stage.views.current().heavy().isEmpty();
                    change(unweighted && world.chance(0.6) ? Shift.WEIGH : world.pick(shifts));
                }
                start();
            }
        });
    }

    void stop() {
        stopped = true;
    }

    private void change(Shift shift) {
        View view = stage.views.current();
        Member target = world.chance(0.3)
                ? requireNonNull(view.listed(world.pick(List.of(view.firstLeader(), view.leader(1)))))
                : world.pick(view.everyone());
        int id = target.id();
        switch (shift) {
            case ADD -> {
                if (view.everyone().size() < MOST_REPLICAS) {
                    operator.enlist(freeId(view), world.spread(2000));
                }
            }
            case REPLACE -> {
                boolean tolerated = view.member(id) == null || stage.budget.allows(view, id);
                if (tolerated && isReusable(id)) {
                    operator.enlist(id, world.spread(2000));
                }
            }
            case REMOVE -> amend(new Amendment.Remove(id), Change.ANY_LEADER);
            case MOVE -> amend(new Amendment.Enlist(target.at(target.host(), target.port() + 1)), Change.ANY_LEADER);
            case SET_F ->
                amend(
                        new Amendment.SetF(
                                world.chance(0.5) ? null : world.random().nextInt(3)),
                        id);
            case LEAD -> amend(new Amendment.None(), id);
            case WEIGH -> amend(weighing(new Amendment.None()), world.chance(0.5) ? id : Change.ANY_LEADER);
            case UPGRADE -> amend(new Amendment.Upgrade(1 + world.random().nextInt(HashService.VERSION)), id);
        }
    }

    /**
     * Adds a choice of heavy replicas to an amendment. Sometimes the choice is invalid on purpose: too few, too many,
     * or a learner.
     */
    private Amendment weighing(Amendment first) {
        View next = first.applyTo(stage.views.current());
        List<Integer> all = next.everyone().stream().map(Member::id).toList();
        int count = world.chance(0.15) ? world.random().nextInt(5) : 2 * next.f();
        return new Amendment.Weigh(
                first,
                next.members().isEmpty()
                        ? List.of()
                        : Setup.some(world.chance(0.1) ? all : next.ids(), count, world.random()));
    }

    /**
     * Sends a change if the new view tolerates the present faults. An invalid change is always sent, to check that the
     * replicas refuse it.
     */
    private void amend(Amendment plain, int leader) {
        boolean resizes = plain instanceof Amendment.Remove || plain instanceof Amendment.SetF;
        Amendment amendment = resizes && likesWeights && world.chance(0.5) ? weighing(plain) : plain;
        View view = stage.views.current();
        if (amendment.objection(view) != null || stage.budget.allows(amendment.applyTo(view), -1)) {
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
                .filter(id -> !stage.machines.containsKey(id)
                        || (requireNonNull(stage.machines.get(id)).isRetired() && isReusable(id)))
                .boxed()
                .toList();
        return world.chance(0.6) ? free.get(0) : world.pick(free);
    }

    /**
     * Whether new keys may take over this id. The checkers identify a liar by its id, so a liar's id is never reused.
     */
    private boolean isReusable(int id) {
        return !requireNonNull(stage.machines.get(id)).misleads();
    }
}
