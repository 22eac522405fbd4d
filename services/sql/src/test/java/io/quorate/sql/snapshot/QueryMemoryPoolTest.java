package io.quorate.sql.snapshot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.sql.engine.AgreedValueSource;
import io.quorate.sql.engine.QueryStoppedException;
import io.quorate.sql.engine.StatementContext;
import io.quorate.sql.engine.StatementSemantics;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class QueryMemoryPoolTest {
    private static final long LIMIT = 16 << 20;

    private final QueryMemoryPool memory = new QueryMemoryPool();

    @Test
    void smallerQueriesRunBesideAReportAndBesideOneThatWaits() {
        StatementContext report = impatient();
        StatementContext second = impatient();
        report.memory().hold(LIMIT);
        assertThatThrownBy(() -> second.memory().requireRoom(LIMIT)).isInstanceOf(QueryStoppedException.class);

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

    private boolean fill(StatementContext query) {
        for (int i = 0; i < 256; i++) {
            query.memory().hold(LIMIT / 256);
        }
        memory.takeBack(query);
        return !query.memory().hasRoom(1);
    }

    /** A stopped query throws where another would wait. */
    private StatementContext impatient() {
        StatementContext context = query();
        context.stop();
        return context;
    }

    private StatementContext query() {
        StatementContext context =
                new StatementContext(AgreedValueSource.PLACEHOLDERS, StatementSemantics.CURRENT, 4 * LIMIT);
        memory.supply(context);
        return context;
    }
}
