package io.quorate.testkit.simulation.check;

import static java.util.Objects.requireNonNull;

import io.quorate.membership.View;
import io.quorate.protocol.vote.LogRecord;
import io.quorate.testkit.simulation.world.SiteDistances;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Tracks the leader changes of a run. It checks that faulty parties cannot depose one correct leader after another in a
 * healthy network, which would stop all progress.
 */
public final class LeaderChecker {
    /**
     * A leader is legitimately too slow once it is this many times as far from a follower as the other followers are. A
     * bundle at a follower waits for one round trip to the leader and one among the followers, and the follower allows
     * three round trips among the followers.
     */
    private static final int REMOTE_FACTOR = 2;

    /** The time that followers allow for each instance on top of that. */
    private static final int FREE_MILLIS = 3;

    private record RegencyId(long view, long regency) {}

    private final Map<Long, View> views = new HashMap<>();
    private final Set<RegencyId> begun = new LinkedHashSet<>();
    private RegencyId latest;
    private int before;

    public LeaderChecker(View first) {
        views.put(first.number(), first);
        latest = new RegencyId(first.number(), 0);
    }

    public void onAppend(LogRecord record) {
        if (record instanceof LogRecord.Decided decided) {
            View next = decided.decision().batch().header().nextView();
            if (next != null) {
                views.put(next.number(), next);
            }
        } else if (record instanceof LogRecord.Entered entered) {
            RegencyId id =
                    new RegencyId(entered.regency().view(), entered.regency().number());
            if (id.regency > 0) {
                begun.add(id);
            }
            if (id.view != latest.view ? id.view > latest.view : id.regency > latest.regency) {
                latest = id;
            }
        }
    }

    /** The leader of the latest regency that any replica has entered. */
    public int leader() {
        return requireNonNull(views.get(latest.view)).leader(latest.regency);
    }

    /** Starts to count leader changes. From now on the network must be healthy, and every correct replica too. */
    public void watch() {
        before = begun.size();
    }

    /**
     * Reports if more than one correct leader has been deposed since {@link #watch}. One is allowed, because the liars'
     * STOPs can combine with those left over from earlier faults.
     */
    public Optional<String> tooManyDeposed(Set<Integer> liars) {
        List<Integer> deposed = begun.stream()
                .skip(before)
                .map(id -> requireNonNull(views.get(id.view)).leader(id.regency - 1))
                .filter(leader -> !liars.contains(leader))
                .toList();
        return deposed.size() > 1
                ? Optional.of("Faulty parties had the correct leaders " + deposed + " deposed in a calm network")
                : Optional.empty();
    }

    /**
     * Whether leaders have been deposed since {@link #watch}, and each of them was so far from the others that it
     * counts as slow.
     */
    public boolean deposedOnlyRemote(SiteDistances sites) {
        return begun.size() > before
                && begun.stream().skip(before).allMatch(id -> {
                    View view = requireNonNull(views.get(id.view));
                    return isRemote(view.leader(id.regency - 1), view, sites);
                });
    }

    /**
     * Whether more than f followers, which is enough to depose a leader, would find this one slow. Each compares it
     * with the round trip to the nearest n - f members, itself included.
     */
    private static boolean isRemote(int leader, View view, SiteDistances sites) {
        List<Integer> followers = view.ids().stream().filter(id -> id != leader).toList();
        int accusers = 0;
        for (int follower : followers) {
            double far = sites.roundTripMillis(follower, leader);
            long near = followers.stream()
                    .filter(other -> REMOTE_FACTOR * sites.roundTripMillis(follower, other) + FREE_MILLIS < far)
                    .count();
            accusers += near >= view.ids().size() - view.f() ? 1 : 0;
        }
        return accusers > view.f();
    }
}
