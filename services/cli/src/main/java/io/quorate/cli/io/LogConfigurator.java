package io.quorate.cli.io;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.Configurator;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.IThrowableProxy;
import ch.qos.logback.classic.spi.ThrowableProxyUtil;
import ch.qos.logback.core.AppenderBase;
import ch.qos.logback.core.spi.ContextAwareBase;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Configures Logback to write to standard error, unless the user supplies a Logback file. Logback finds this class
 * through {@code ServiceLoader}. The configuration is code, because parsing XML would slow down every start of the
 * command.
 */
public final class LogConfigurator extends ContextAwareBase implements Configurator {
    public static final String TRACES_PROPERTY = "quorate.log.traces";

    private static final String LEVEL_PROPERTY = "quorate.log.level";
    private static final String PROJECT = "io.quorate";

    /**
     * The loggers whose warnings every command shows. A certificate that is about to expire, or a misspelt variable,
     * causes no failure yet and would otherwise go unnoticed.
     */
    private static final List<String> WARNINGS_FOR_ALL = List.of(PROJECT + ".identity", PROJECT + ".settings");

    /**
     * Whether to log progress, as a replica does. Other commands explain their own failures, and so log only errors.
     */
    private static volatile boolean progress;

    private static volatile boolean stackTraces;

    /**
     * Turns on the logging of progress. It must be called before anything is logged, because Logback is configured only
     * once.
     */
    public static void showProgress(boolean withStackTraces) {
        progress = true;
        stackTraces = withStackTraces;
    }

    @Override
    public ExecutionStatus configure(LoggerContext loggers) {
        if (System.getProperty("logback.configurationFile") != null
                || ClassLoader.getSystemResource("logback.xml") != null) {
            return ExecutionStatus.INVOKE_NEXT_IF_ANY;
        }
        StandardError appender = new StandardError();
        appender.setContext(loggers);
        appender.start();
        Logger root = loggers.getLogger(Logger.ROOT_LOGGER_NAME);
        root.addAppender(appender);
        root.setLevel(progress ? Level.WARN : Level.ERROR);
        loggers.getLogger(PROJECT)
                .setLevel(Level.toLevel(System.getProperty(LEVEL_PROPERTY), progress ? Level.INFO : Level.ERROR));
        if (!progress) {
            WARNINGS_FOR_ALL.forEach(name -> loggers.getLogger(name).setLevel(Level.WARN));
        }
        return ExecutionStatus.DO_NOT_INVOKE_NEXT_IF_ANY;
    }

    private static final class StandardError extends AppenderBase<ILoggingEvent> {
        private static final int REMEMBERED = 100;

        private final Set<String> said = new HashSet<>();

        @Override
        protected void append(ILoggingEvent event) {
            // Print each message once, since every connection that one command opens would repeat the same warning.
            if (!progress && said.size() < REMEMBERED && !said.add(String.valueOf(event.getFormattedMessage()))) {
                return;
            }
            String logger = event.getLoggerName();
            String line = Instant.ofEpochMilli(event.getTimeStamp()) + " " + event.getLevel() + " "
                    + logger.substring(logger.lastIndexOf('.') + 1) + ": "
                    + TerminalText.oneLine(String.valueOf(event.getFormattedMessage()));
            IThrowableProxy thrown = event.getThrowableProxy();
            if (thrown != null && stackTraces) {
                line += "\n\t"
                        + TerminalText.lines(ThrowableProxyUtil.asString(thrown))
                                .strip()
                                .replace("\n", "\n\t");
            } else if (thrown != null) {
                line += " (" + TerminalText.oneLine(thrown.getClassName() + ": " + thrown.getMessage()) + ")";
            }
            System.err.println(line);
        }
    }
}
