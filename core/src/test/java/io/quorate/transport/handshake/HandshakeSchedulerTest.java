package io.quorate.transport.handshake;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class HandshakeSchedulerTest {
    private static final long WORK_NANOS = TimeUnit.MILLISECONDS.toNanos(1);
    private static final String FLOODER = "2001:db8:2::1";
    private static final String OTHER = "2001:db8:1::1";

    private record Scheduled(long atNanos, Runnable task) {}

    private final Deque<Scheduled> scheduled = new ArrayDeque<>();
    private final List<String> served = new ArrayList<>();
    private long nowNanos;
    private Runnable duringTurn = () -> {};
    private final HandshakeScheduler turns = new HandshakeScheduler(
            () -> nowNanos, (nanos, task) -> scheduled.add(new Scheduled(nowNanos + nanos, task)));

    @Test
    void strangersGetAQuarterOfTheTimeAfterABurst() {
        while (nowNanos < TimeUnit.SECONDS.toNanos(100)) {
            request("flood", FLOODER, false, WORK_NANOS);
            runScheduled();
        }
        assertThat(served).hasSizeBetween(26_900, 27_100);
    }

    @Test
    void handshakesThatProveAnIdentityNeverWait() {
        for (int i = 0; i < 50_000; i++) {
            request("first flight", OTHER, false, WORK_NANOS);
            request("hello", OTHER, true, -WORK_NANOS);
        }
        assertThat(scheduled).isEmpty();
        assertThat(served).hasSize(100_000);
    }

    @Test
    void aHostWaitsForTwoTurnsOfAnotherHoweverManyThatOneWants() {
        useUpTheTime();
        for (int i = 0; i < 100; i++) {
            request("flood", "2001:db8:2::" + i, i % 2 == 0, WORK_NANOS);
        }
        request("other", OTHER, false, WORK_NANOS);
        request("other", OTHER, false, WORK_NANOS);
        assertThat(served).isEmpty();

        runScheduled();
        assertThat(served).hasSize(102).startsWith("flood", "flood", "other", "flood", "flood", "other");
    }

    @Test
    void aHostsNewHandshakesAlternateWithThoseThatHaveBegun() {
        useUpTheTime();
        request("older", FLOODER, false, WORK_NANOS);
        request("newer", FLOODER, false, WORK_NANOS);
        request("first begun", FLOODER, true, WORK_NANOS);
        request("second begun", FLOODER, true, WORK_NANOS);

        runScheduled();
        assertThat(served).containsExactly("older", "first begun", "newer", "second begun");
    }

    @Test
    void aTurnThatFailsStopsNoOther() {
        duringTurn = () -> {
            throw new OutOfMemoryError("No room for TLS");
        };
        assertThatThrownBy(() -> request("failing", OTHER, false, WORK_NANOS)).hasMessage("No room for TLS");

        duringTurn = () -> {};
        request("later", OTHER, false, WORK_NANOS);
        assertThat(served).containsExactly("later");
    }

    @Test
    void aCancelledHandshakeGetsNoTurnAndLaterOnesDo() {
        useUpTheTime();
        turns.cancel(request("closed", OTHER, false, WORK_NANOS));
        runScheduled();
        request("later", OTHER, false, WORK_NANOS);

        assertThat(served).containsExactly("later");
    }

    private void useUpTheTime() {
        while (scheduled.isEmpty()) {
            request("flood", FLOODER, false, WORK_NANOS);
        }
        served.clear();
    }

    private void runScheduled() {
        while (!scheduled.isEmpty()) {
            Scheduled next = scheduled.remove();
            nowNanos = next.atNanos();
            next.task().run();
        }
    }

    private HandshakeScheduler.Handshake request(String name, String address, boolean begun, long chargeNanos) {
        HandshakeScheduler.Handshake handshake = new HandshakeScheduler.Handshake() {
            @Override
            public InetAddress from() {
                return NetUtil.createInetAddressFromIpAddressString(address);
            }

            @Override
            public boolean hasBegun() {
                return begun;
            }

            @Override
            public long proceed() {
                duringTurn.run();
                served.add(name);
                nowNanos += WORK_NANOS;
                return chargeNanos;
            }
        };
        turns.request(handshake);
        return handshake;
    }
}
