package io.quorate.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.sql.engine.Context;
import io.quorate.sql.engine.Draws;
import io.quorate.sql.engine.Semantics;
import io.quorate.sql.engine.Unfinished;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class QueryMemoryTest {
    private static final long LIMIT = 16 << 20;

    private final QueryMemory memory = new QueryMemory();

    @Test
    void smallerQueriesRunBesideAReportAndBesideOneThatWaits() {
        Context report = impatient();
        Context second = impatient();
        report.memory().hold(LIMIT);
        assertThatThrownBy(() -> second.memory().requireRoom(LIMIT)).isInstanceOf(Unfinished.class);

        assertThatCode(() -> {
                    impatient().memory().hold(LIMIT / 4);
                    impatient().memory().hold(LIMIT / 8);
                    memory.takeBack(report);
                    second.memory().hold(LIMIT);
                })
                .doesNotThrowAnyException();
    }

    @Test
    @Timeout(60)
    void queriesThatAllNeedTheirWholeLimitAllFinish() {
        List<CompletableFuture<Boolean>> queries = Stream.generate(this::query)
                .limit(16)
                .map(query -> CompletableFuture.supplyAsync(() -> fill(query), task -> new Thread(task).start()))
                .toList();

        assertThat(queries).allMatch(CompletableFuture::join);
    }

    private boolean fill(Context query) {
        for (int i = 0; i < 256; i++) {
            query.memory().hold(LIMIT / 256);
        }
        memory.takeBack(query);
        return !query.memory().hasRoom(1);
    }

    /** A stopped query throws where another would wait. */
    private Context impatient() {
        Context context = query();
        context.stop();
        return context;
    }

    private Context query() {
        Context context = new Context(Draws.PLACEHOLDERS, Semantics.CURRENT, 4 * LIMIT);
        memory.supply(context);
        return context;
    }
}
