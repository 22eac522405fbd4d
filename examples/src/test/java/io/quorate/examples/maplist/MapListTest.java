package io.quorate.examples.maplist;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.testkit.SoloCluster;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class MapListTest {
    @Test
    void behavesAsAMapOfListsAcrossRestores() {
        Random random = new Random(1);
        Map<String, List<String>> model = new HashMap<>();
        try (SoloCluster<MapListService> solo = SoloCluster.of(MapListService::new)) {
            MapList map = new MapList(solo.client("ada"));
            for (int step = 0; step < 500; step++) {
                String key = "k" + random.nextInt(5);
                List<String> values = Collections.nCopies(random.nextInt(3), "é" + step);
                switch (random.nextInt(4)) {
                    case 0 -> assertThat(map.put(key, values)).isEqualTo(model.put(key, new ArrayList<>(values)));
                    case 1 -> assertThat(map.remove(key)).isEqualTo(model.remove(key));
                    case 2 -> {
                        model.computeIfAbsent(key, absent -> new ArrayList<>()).add("x");
                        assertThat(map.putEntry(key, "x"))
                                .isEqualTo(model.get(key).size());
                    }
                    default -> solo.restart();
                }
                assertThat(map.containsKey(key)).isEqualTo(model.containsKey(key));
                assertThat(map).hasSameSizeAs(model).containsExactlyInAnyOrderEntriesOf(model);
            }
        }
    }
}
