package io.quorate.testkit;

import static io.quorate.testkit.fixtures.Polling.PATIENT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.management.UnixOperatingSystemMXBean;
import io.quorate.Client;
import io.quorate.testkit.fixtures.CountingService;
import io.quorate.testkit.fixtures.Polling;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ResourcesTest {
    private static long descriptors() {
        return ((UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean()).getOpenFileDescriptorCount();
    }

    private static void useTwoClusters(int clients) {
        try (LocalCluster four = LocalCluster.builder(CountingService::new).start();
                LocalCluster one =
                        LocalCluster.builder(CountingService::new).replicas(1).start()) {
            for (int opened = 0; opened < clients; opened += 10) {
                List<Client> open = IntStream.range(0, 10)
                        .mapToObj(i -> (i == 0 ? four : one).client().withTimeout(PATIENT))
                        .toList();
                open.stream()
                        .map(client -> client.submit(CountingService.ADD))
                        .toList()
                        .forEach(CompletableFuture::join);
                open.forEach(Client::close);
            }
            assertThat(CountingService.read(four.client()) + CountingService.read(one.client()))
                    .isEqualTo(clients);
        }
    }

    @Test
    void fiveHundredClientsAndTwoClustersLeaveNoThreadOrDescriptorBehind() {
        assumeTrue(ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean);
        // The first use opens jars and the random device, which stay open.
        useTwoClusters(10);
        Set<Thread> threads = Thread.getAllStackTraces().keySet();
        long descriptors = descriptors();
        useTwoClusters(500);
        Polling.until(
                "the threads end",
                () -> threads.containsAll(Thread.getAllStackTraces().keySet()));
        assertThat(descriptors()).isLessThanOrEqualTo(descriptors);
        assertThat(threads)
                .noneMatch(thread -> thread.isAlive() && thread.getName().startsWith("quorate"));
    }
}
