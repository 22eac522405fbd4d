package io.quorate.membership;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;

/**
 * Searches for the leader and the vote weights that give the lowest predicted latency. It tries every choice if there
 * are few, and otherwise improves a good guess by swapping one member at a time.
 */
public final class LeaderAndWeightPlanner {
    /** The most links that a search examines, which keeps it within about a second. */
    private static final long WORK = 3_000_000;

    /** A plan must improve on the present one by more than measurements vary, or the view would keep changing. */
    private static final double LEAST_GAIN = 0.03;

    private static final double LEAST_GAIN_MILLIS = 2;

    /**
     * A leader and the heavy members. The cost is the mean latency over all sites but the f worst, since f liars could
     * make their own sites look as bad as they like.
     */
    public record Plan(int leader, List<Integer> heavy, double costMillis) {}

    private final LatencyForecast forecast;
    private final List<Integer> ids;
    private final int f;
    private long triesLeft;
    private Plan best;

    private LeaderAndWeightPlanner(LatencyForecast forecast, int leader) {
        this.forecast = forecast;
        ids = forecast.view().ids();
        f = forecast.view().f();
        triesLeft = WORK / ((long) ids.size() * ids.size());
        best = judge(leader, forecast.view().heavy());
    }

    /** Returns the present leader and weights, unless another plan is clearly better. */
    public static Plan best(LatencyForecast forecast, int leader) {
        LeaderAndWeightPlanner planner = new LeaderAndWeightPlanner(forecast, leader);
        Plan present = planner.best;
        Plan found = planner.search();
        boolean gains = found.costMillis
                < Math.min(present.costMillis * (1 - LEAST_GAIN), present.costMillis - LEAST_GAIN_MILLIS);
        return gains ? found : present;
    }

    private Plan search() {
        ids.forEach(leader -> consider(leader, List.of()));
        // Weights have an effect only in the Byzantine model, with more than 3f+1 members.
        if (forecast.view().quorum().liars() == 0 || ids.size() == 3 * f + 1) {
            return best;
        }
        double choices = ids.size();
        for (int i = 0; i < 2 * f; i++) {
            choices = choices * (ids.size() - i) / (i + 1);
        }
        if (choices <= (double) triesLeft) {
            tryAll(new ArrayList<>(), 0);
        } else {
            ids.forEach(leader -> consider(leader, nearest(leader)));
            improve();
        }
        return best;
    }

    private void tryAll(List<Integer> heavy, int from) {
        if (heavy.size() == 2 * f) {
            ids.forEach(leader -> consider(leader, heavy));
            return;
        }
        for (int i = from; i < ids.size(); i++) {
            heavy.add(ids.get(i));
            tryAll(heavy, i + 1);
            heavy.remove(heavy.size() - 1);
        }
    }

    private List<Integer> nearest(int leader) {
        return ids.stream()
                .sorted(Comparator.comparingDouble(id -> forecast.oneWayMillis(leader, id)))
                .limit(2L * f)
                .toList();
    }

    private void improve() {
        for (Plan before = null; !best.equals(before) && triesLeft > 0; ) {
            before = best;
            for (int i = 0; i < ids.size() && triesLeft > 0; i++) {
                int candidate = ids.get(i);
                consider(candidate, best.heavy);
                for (int place = 0; place < best.heavy.size() && !best.heavy.contains(candidate); place++) {
                    List<Integer> swapped = new ArrayList<>(best.heavy);
                    swapped.set(place, candidate);
                    consider(best.leader, swapped);
                }
            }
        }
    }

    private void consider(int leader, List<Integer> heavy) {
        triesLeft--;
        Plan plan = judge(leader, heavy);
        best = plan.costMillis < best.costMillis ? plan : best;
    }

    private Plan judge(int leader, List<Integer> heavy) {
        double costMillis = Arrays.stream(forecast.commandMillis(leader, heavy))
                .sorted()
                .limit((long) ids.size() - f)
                .average()
                .orElseThrow();
        return new Plan(leader, heavy.stream().sorted().toList(), costMillis);
    }
}
