package io.quorate.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import io.quorate.Client;
import io.quorate.LocalFailureException;
import io.quorate.ServiceException;
import io.quorate.sql.engine.EngineSession;
import io.quorate.sql.engine.SqlEngine;
import io.quorate.sql.h2.H2Engine;
import io.quorate.testkit.SoloCluster;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;

/** An engine's error may quote a user's data, which a log must not show. */
class LoggedWarningsTest {
    private final Logger logger = (Logger) LoggerFactory.getLogger("io.quorate.sql");
    private final BlockingQueue<ILoggingEvent> logged = new LinkedBlockingQueue<>();
    private final AppenderBase<ILoggingEvent> appender = new AppenderBase<>() {
        @Override
        protected void append(ILoggingEvent event) {
            logged.add(event);
        }
    };
    private final AtomicLong nanos = new AtomicLong();
    private final AtomicReference<RuntimeException> nextFailure = new AtomicReference<>();
    private final AtomicBoolean fallible = new AtomicBoolean();
    private final SoloCluster<SqlService> cluster =
            SoloCluster.of(() -> new SqlService(() -> failing(SqlEngine.class, new H2Engine()), nanos::get));
    private final Client client = cluster.client("ada");

    @BeforeEach
    void listen() {
        new TextConnection(client).run("create table t (id int primary key)");
        appender.start();
        logger.addAppender(appender);
        logger.setAdditive(false);
        logger.setLevel(Level.INFO);
    }

    @AfterEach
    void close() {
        logger.setLevel(null);
        logger.setAdditive(true);
        logger.detachAppender(appender);
        cluster.close();
    }

    @Test
    void aSpeculationThatFailsIsLoggedByTheClassOfItsError() throws InterruptedException {
        fallible.set(true);
        nextFailure.set(new IllegalStateException("secret"));

        assertThatThrownBy(new ProtocolTransaction(client).send("select 'secret'")::join)
                .hasCauseInstanceOf(ServiceException.class);

        assertWarningNames(IllegalStateException.class);
    }

    @Test
    void soIsOneThatFailsAfterAWait() throws InterruptedException {
        var unused = new ProtocolTransaction(client).run("insert into t values (1)");
        // Not sooner: the engine names the holder of a lock by its real session.
        fallible.set(true);
        assertThat(new ProtocolTransaction(client).send("insert into t values (1)"))
                .isNotDone();
        nextFailure.set(new LocalFailureException("secret", new IllegalStateException("secret")));

        nanos.addAndGet(Duration.ofSeconds(3).toNanos());

        assertWarningNames(LocalFailureException.class);
    }

    private void assertWarningNames(Class<?> type) throws InterruptedException {
        ILoggingEvent event = logged.poll(1, TimeUnit.MINUTES);
        assertThat(event.getFormattedMessage()).contains(type.getName()).doesNotContain("secret");
        assertThat(event.getThrowableProxy()).isNull();
    }

    /** The sessions that it opens while fallible throw the next failure at their next call. */
    private <T> T failing(Class<T> type, T real) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (proxy, method, given) -> {
                    boolean works = type == EngineSession.class && method.getDeclaringClass() != Object.class;
                    RuntimeException failure = works ? nextFailure.getAndSet(null) : null;
                    if (failure != null) {
                        throw failure;
                    }
                    try {
                        Object result =
                                method.getName().equals("equals") ? proxy == given[0] : method.invoke(real, given);
                        return result instanceof EngineSession session && fallible.get()
                                ? failing(EngineSession.class, session)
                                : result;
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                }));
    }
}
