package io.quorate.runtime.admin;

import io.quorate.Placement;
import io.quorate.UnavailableException;
import io.quorate.membership.LatencyForecast;
import io.quorate.membership.LeaderAndWeightPlanner;
import io.quorate.membership.View;
import io.quorate.runtime.client.ClientHandle;
import io.quorate.runtime.client.ClusterStatusReport;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * The leader and vote weights with the lowest predicted latency, computed from the round-trip times that the members
 * report.
 */
record PlacementAdvice(
        int leader,
        List<Integer> heavy,
        Duration commandLatency,
        Duration queryLatency,
        Optional<Duration> presentCommandLatency)
        implements Placement {
    /** How long to wait for members that have just started to measure their round trips to each other. */
    private static final long MEASURING_MILLIS = 5000;

    private static final long RETRY_MILLIS = 200;

    static PlacementAdvice ask(ClientHandle client) {
        long until = Math.min(client.deadline(), client.engine().now() + MEASURING_MILLIS);
        ClusterStatusReport status = client.statusReport();
        while (!isMeasured(status) && client.engine().now() < until) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(RETRY_MILLIS));
            status = client.statusReport();
        }
        return of(status);
    }

    private static boolean isMeasured(ClusterStatusReport status) {
        List<Integer> voting = status.inView();
        return status.isQuorum(voting)
                && voting.stream()
                        .allMatch(from -> voting.stream()
                                .allMatch(to -> status.roundTrip(from, to).isPresent()));
    }

    static PlacementAdvice of(ClusterStatusReport status) {
        View view = status.members();
        LatencyForecast.Claims claims = (from, to) -> status.roundTrip(from, to)
                .filter(trip -> status.inView().contains(from))
                .map(trip -> (double) trip.toMillis())
                .orElse(Double.POSITIVE_INFINITY);
        LatencyForecast forecast = new LatencyForecast(view, claims, status.repliesTentatively());
        LeaderAndWeightPlanner.Plan plan = LeaderAndWeightPlanner.best(forecast, status.leader());
        if (Double.isInfinite(plan.costMillis())) {
            throw new UnavailableException(
                    "It takes the round trips between all but f members to predict anything, and the members that vote are "
                            + status.inView() + ".",
                    false);
        }
        return new PlacementAdvice(
                plan.leader(),
                plan.heavy(),
                median(forecast.commandMillis(plan.leader(), plan.heavy())).orElseThrow(),
                median(forecast.queryMillis(plan.heavy())).orElseThrow(),
                median(forecast.commandMillis(status.leader(), view.heavy())));
    }

    private static Optional<Duration> median(double[] bySite) {
        double millis = LatencyForecast.median(bySite);
        return Double.isInfinite(millis) ? Optional.empty() : Optional.of(Duration.ofMillis(Math.round(millis)));
    }
}
