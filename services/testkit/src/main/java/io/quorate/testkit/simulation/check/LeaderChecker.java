package io.quorate.testkit.simulation.check;

import static java.util.Objects.requireNonNull;

import io.quorate.membership.View;
import io.quorate.storage.LogRecord;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Remembers who was deposed, since faulty parties must not be able to unseat one correct leader after another. */
public final class LeaderChecker {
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
}
