package io.quorate.testkit.simulation.world;

import org.jspecify.annotations.Nullable;
import org.slf4j.ILoggerFactory;
import org.slf4j.IMarkerFactory;
import org.slf4j.Marker;
import org.slf4j.event.Level;
import org.slf4j.helpers.BasicMarkerFactory;
import org.slf4j.helpers.LegacyAbstractLogger;
import org.slf4j.helpers.MessageFormatter;
import org.slf4j.helpers.NOPMDCAdapter;
import org.slf4j.spi.MDCAdapter;
import org.slf4j.spi.SLF4JServiceProvider;

/**
 * An SLF4J provider that puts the log lines of simulated replicas and clients into the recorded trace, in simulated
 * time. The system property {@code slf4j.provider} selects it.
 */
public final class TraceLogging implements SLF4JServiceProvider {
    public TraceLogging() {}

    @Override
    public ILoggerFactory getLoggerFactory() {
        return name -> new TraceLogger();
    }

    @Override
    public IMarkerFactory getMarkerFactory() {
        return new BasicMarkerFactory();
    }

    @Override
    public MDCAdapter getMDCAdapter() {
        return new NOPMDCAdapter();
    }

    @Override
    public String getRequestedApiVersion() {
        return "2.0";
    }

    @Override
    public void initialize() {}

    private static final class TraceLogger extends LegacyAbstractLogger {
        @Override
        protected void handleNormalizedLoggingCall(
                Level level, @Nullable Marker marker, String pattern, Object[] arguments, @Nullable Throwable cause) {
            SimulationTrace trace = SimulationTrace.recording();
            if (trace != null) {
                String text = MessageFormatter.basicArrayFormat(pattern, arguments);
                trace.log(level + " " + text + (cause == null ? "" : ": " + cause));
            }
        }

        @Override
        protected @Nullable String getFullyQualifiedCallerName() {
            return null;
        }

        @Override
        public boolean isTraceEnabled() {
            return false;
        }

        @Override
        public boolean isDebugEnabled() {
            return isErrorEnabled();
        }

        @Override
        public boolean isInfoEnabled() {
            return isErrorEnabled();
        }

        @Override
        public boolean isWarnEnabled() {
            return isErrorEnabled();
        }

        @Override
        public boolean isErrorEnabled() {
            return SimulationTrace.recording() != null;
        }
    }
}
