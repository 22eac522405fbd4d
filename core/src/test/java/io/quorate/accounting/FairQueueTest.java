package io.quorate.accounting;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class FairQueueTest {
    private record Item(String party, int bytes) {}

    @Property(tries = 50, seed = "17")
    void aPartyWithinAnEqualShareIsNeverRefusedOrEvicted(@ForAll long seed) {
        Random random = new Random(seed);
        List<Item> evicted = new ArrayList<>();
        FairQueue<Item> queue = new FairQueue<>(4000, evicted::add);
        for (int step = 0; step < 500; step++) {
            Item greedy = new Item("greedy" + random.nextInt(3), 1 + random.nextInt(3000));
            queue.offer(greedy.party(), greedy.bytes(), greedy);
            if (step % 5 == 0) {
                assertThat(queue.offer("modest", 9, new Item("modest", 9))).isTrue();
            }
            if (random.nextInt(4) == 0) {
                queue.pollIf("greedy" + random.nextInt(3), any -> true);
            }
            assertThat(queue.bytes()).isLessThan(4000 + 3000);
        }
        assertThat(evicted).isNotEmpty().noneMatch(item -> item.party().equals("modest"));
        queue.drainAnywhere(any -> true, item -> {});
        assertThat(queue.bytes()).isZero();
    }

    @Property(tries = 50, seed = "17")
    void theLargestHolderDependsOnWhatIsHeldAndNotOnHowItCameToBe(@ForAll long seed) {
        Random random = new Random(seed);
        UsageByHolder<String> usage = UsageByHolder.byName();
        Map<String, Long> model = new TreeMap<>();
        for (int step = 0; step < 300; step++) {
            String holder = "h" + random.nextInt(5);
            long change = Math.max(-model.getOrDefault(holder, 0L), random.nextInt(7) - 3);
            usage.add(holder, change);
            model.merge(holder, change, Long::sum);
            if (random.nextBoolean()) {
                assertThat(usage.largest())
                        .isEqualTo(model.keySet().stream()
                                .filter(name -> model.get(name) > 0)
                                .min(Comparator.comparingLong(name -> -model.get(name)))
                                .orElse(null));
            }
        }
    }
}
