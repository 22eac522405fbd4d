package io.quorate.examples.bank;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

class BankTest {
    @Test
    void eachRunMovesMoneyOnFromTheLast() throws SQLException {
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        PrintStream original = System.out;
        try (BankTestCluster cluster = new BankTestCluster()) {
            System.setOut(new PrintStream(printed, true, UTF_8));
            Bank.main(new String[] {cluster.url});
            Bank.main(new String[] {cluster.url});
        } finally {
            System.setOut(original);
        }
        assertThat(printed.toString(UTF_8).lines())
                .containsSubsequence("Ada 90.00", "Ben 110.00", "Ada 80.00", "Ben 120.00");
    }

    @Test
    void concurrentTransfersAddUpThroughTheLossOfTheMaster() throws Exception {
        List<String> owners = List.of("Ada", "Ben", "Cy", "Di");
        ExecutorService tellers = Executors.newFixedThreadPool(owners.size());
        try (BankTestCluster cluster = new BankTestCluster();
                Bank bank = new Bank(cluster.url)) {
            owners.forEach(owner -> bank.openIfAbsent(owner, new BigDecimal("100.00")));
            List<Future<?>> shifts = new ArrayList<>();
            for (int i = 0; i < owners.size(); i++) {
                int teller = i;
                shifts.add(tellers.submit(() -> {
                    for (int round = 0; round < 10; round++) {
                        bank.transfer(
                                owners.get(teller),
                                owners.get((teller + 1) % owners.size()),
                                BigDecimal.valueOf(teller + 1));
                        if (teller == 0 && round == 3) {
                            cluster.replicas.stop(0);
                        }
                    }
                }));
            }
            for (Future<?> shift : shifts) {
                shift.get();
            }
            assertThatThrownBy(() -> bank.transfer("Ben", "Ada", new BigDecimal(91)))
                    .hasMessage("Ben has only 90.00.");
            assertThat(cluster.read("SELECT balance FROM account ORDER BY owner"))
                    .containsExactly("130.00", "90.00", "90.00", "90.00");
            assertThat(cluster.read("SELECT COUNT(made_at) FROM transfer")).containsExactly("40");
            assertThat(cluster.replicas
                            .client()
                            .withTimeout(Duration.ofMinutes(1))
                            .audit()
                            .agree())
                    .isTrue();
        } finally {
            tellers.shutdownNow();
        }
    }
}
