package io.quorate.testkit.simulation.check;

import static java.util.Objects.requireNonNull;

import io.quorate.membership.View;
import io.quorate.storage.LogRecord;
import io.quorate.testkit.simulation.world.Sites;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Remembers who was deposed, since faulty parties must not be able to unseat one correct leader after another. */
public final class LeaderChecker {
    /**
     * A bundle that arrives at a follower waits for a round trip to the leader and one among the followers, and is allowed
     * three of the latter. So a leader runs into debt from this many times their distance on.
     */
    private static final int REMOTE_FACTOR = 2;

    /** Every instance is allowed so much besides. */
    private static final int FREE_MILLIS = 3;

    private record Term(long view, long regency) {}

    private final Map<Long, View> views = new HashMap<>();
    private final Set<Term> begun = new LinkedHashSet<>();
    private Term latest;
    private int before;

    public LeaderChecker(View first) {
        views.put(first.number(), first);
        latest = new Term(first.number(), 0);
    }

    public void onAppend(LogRecord record) {
        if (record instanceof LogRecord.Decided decided) {
            View next = decided.decision().batch().header().nextView();
            if (next != null) {
                views.put(next.number(), next);
            }
        } else if (record instanceof LogRecord.Entered entered) {
            Term term = new Term(entered.regency().view(), entered.regency().number());
            if (term.regency > 0) {
                begun.add(term);
            }
            if (term.view != latest.view ? term.view > latest.view : term.regency > latest.regency) {
                latest = term;
            }
        }
    }

    /** The leader of the latest regency that any replica has entered. */
    public int leader() {
        return requireNonNull(views.get(latest.view)).leader(latest.regency);
    }

    /** The network is calm from now on, and every correct replica is well. */
    public void watch() {
        before = begun.size();
    }

    /**
     * Says what is wrong with the changes of leader since {@link #watch}. One correct leader may fall, to the liars'
     * STOPs together with those left over from before.
     */
    public Optional<String> unrest(Set<Integer> traitors) {
        List<Integer> deposed = begun.stream()
                .skip(before)
                .map(term -> requireNonNull(views.get(term.view)).leader(term.regency - 1))
                .filter(leader -> !traitors.contains(leader))
                .toList();
        return deposed.size() > 1
                ? Optional.of("Faulty parties had the correct leaders " + deposed + " deposed in a calm network")
                : Optional.empty();
    }

    /** Whether leaders have been deposed since {@link #watch}, and each was too far from the others to keep their pace. */
    public boolean deposedOnlyRemote(Sites sites) {
        return begun.size() > before
                && begun.stream().skip(before).allMatch(term -> {
                    View view = requireNonNull(views.get(term.view));
                    return isRemote(view.leader(term.regency - 1), view, sites);
                });
    }

    /** It takes more than f followers to depose a leader. Each measures the pace by all but f members, itself included. */
    private static boolean isRemote(int leader, View view, Sites sites) {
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
