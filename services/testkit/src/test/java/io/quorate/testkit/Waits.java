package io.quorate.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.ReplicaStatus;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Polls for conditions that have no signal to wait on. */
final class Waits {
    /** A timeout that only a fault reaches, however busy the machine is. */
    static final Duration PATIENT = Duration.ofSeconds(60);

    static final Duration BRIEF = Duration.ofMillis(300);

    private Waits() {}

    static void until(String what, BooleanSupplier condition) {
        long deadline = System.nanoTime() + PATIENT.toNanos();
        while (!condition.getAsBoolean()) {
            assertThat(System.nanoTime() - deadline).as(what).isNegative();
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(5));
        }
    }

    static void untilVoting(LocalCluster cluster) {
        until(
                "all replicas vote",
                () -> cluster.ids().stream()
                        .allMatch(id -> cluster.replica(id).status().state() == ReplicaStatus.State.VOTING));
    }
}
