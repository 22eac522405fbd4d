package io.quorate.cli.io;

import static java.util.Objects.requireNonNull;

import io.quorate.DeniedException;
import io.quorate.DisagreementException;
import io.quorate.QuorateException;
import io.quorate.RefusedException;
import io.quorate.ServiceException;
import io.quorate.kv.HistoryGoneException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The reason why a command did not succeed, with the message and the exit code that the user gets. {@link #of} is the
 * one place that translates the library's exceptions into these.
 */
public final class CommandFailure extends RuntimeException {
    /** The kinds of failure, each with its exit code and its name in JSON. Scripts depend on both. */
    public enum Kind {
        NOT_FOUND(1, "not-found"),
        CONDITION_FALSE(1, "condition-false"),
        DISAGREEMENT(1, "disagreement"),
        DAMAGED(1, "damaged"),
        INVALID(2, "invalid"),
        UNAVAILABLE(3, "unavailable"),
        DENIED(4, "denied"),
        REFUSED(4, "refused"),
        GONE(4, "history-gone"),
        FAILED(5, "failed");

        public final int exitCode;
        public final String word;

        Kind(int exitCode, String word) {
            this.exitCode = exitCode;
            this.word = word;
        }
    }

    private static final Pattern FOREIGN = Pattern.compile(
            "(?s)(?:The cluster does not answer as [^.]+\\. )?This is not (?:a request|an administrator's command) for (the [^:]+): "
                    + "(?:its format version is|its version or its code|(?:request|operation) \\d+ is unknown|it is cut short).*");

    private static final String FOREIGN_REPLY = "This is not a reply from the key-value store: ";
    private static final String CHOOSING_A_SERVICE = " `quorate up` and `init` choose one with --service.";

    private final Kind kind;
    private int exitCode;
    private boolean hasLines;

    public CommandFailure(Kind kind, String message) {
        this(kind, message, null);
    }

    public CommandFailure(Kind kind, String message, @Nullable Throwable cause) {
        super(explainWrongService(message), cause);
        this.kind = kind;
        this.exitCode = kind.exitCode;
    }

    /**
     * Replaces a service's complaint about a request in an unknown format. The service cannot know why it got one, but
     * from this command the likely reason is that the cluster runs another service. So it is if a service
     * answers in a format that the store does not use.
     */
    private static String explainWrongService(String message) {
        if (message.startsWith(FOREIGN_REPLY)) {
            return "This cluster does not answer as the key-value store, so it runs another service."
                    + CHOOSING_A_SERVICE;
        }
        Matcher foreign = FOREIGN.matcher(message);
        return foreign.matches()
                ? "This cluster runs " + foreign.group(1) + ", and the command is for another service."
                        + CHOOSING_A_SERVICE
                : message;
    }

    /** The failure of a program that the command ran for the user. The command exits with that program's code. */
    public static CommandFailure ofProgram(int exitCode) {
        CommandFailure failure = new CommandFailure(Kind.FAILED, "The program exited with " + exitCode + ".");
        failure.exitCode = exitCode;
        return failure;
    }

    public static CommandFailure invalid(String message) {
        return new CommandFailure(Kind.INVALID, message);
    }

    /** Classifies any exception. One that is not expected becomes {@link Kind#FAILED}. */
    public static CommandFailure of(Throwable thrown) {
        if (thrown instanceof CommandFailure failure) {
            return failure;
        }
        if ((thrown instanceof CompletionException || thrown instanceof UncheckedIOException)
                && thrown.getCause() != null) {
            return of(thrown.getCause());
        }
        String message = Objects.requireNonNullElse(thrown.getMessage(), thrown.toString());
        if (thrown instanceof QuorateException call) {
            return ofCall(call, message);
        }
        if (thrown instanceof HistoryGoneException) {
            return new CommandFailure(Kind.GONE, message, thrown);
        }
        if (thrown instanceof NoSuchFileException) {
            return new CommandFailure(Kind.INVALID, "There is no such file: " + message, thrown);
        }
        if (thrown instanceof AccessDeniedException) {
            return new CommandFailure(Kind.INVALID, "Permission was denied: " + message, thrown);
        }
        if (thrown instanceof IllegalArgumentException || thrown instanceof IOException) {
            return new CommandFailure(Kind.INVALID, message, thrown);
        }
        return new CommandFailure(Kind.FAILED, thrown + " (--verbose shows where)", thrown);
    }

    /**
     * When the cluster gave no result, the message says whether the request may have run, since that decides whether it
     * is safe to repeat.
     */
    private static CommandFailure ofCall(QuorateException call, String message) {
        if (call instanceof ServiceException) {
            return new CommandFailure(Kind.INVALID, message, call);
        }
        if (call instanceof DeniedException) {
            return new CommandFailure(Kind.DENIED, message, call);
        }
        if (call instanceof RefusedException) {
            return new CommandFailure(Kind.REFUSED, message, call);
        }
        if (call instanceof DisagreementException) {
            return new CommandFailure(Kind.DISAGREEMENT, message, call);
        }
        String outcome = call.mayHaveRun() ? "may have run" : "did not run";
        return new CommandFailure(
                Kind.UNAVAILABLE,
                message.contains(outcome) ? message : message + " The request " + outcome + ".",
                call);
    }

    /**
     * Lets the message keep its line breaks when it is printed. They are otherwise escaped, because a line break in an
     * argument or a file's name could forge a second message.
     */
    public CommandFailure keepingLineBreaks() {
        hasLines = true;
        return this;
    }

    /** The message as it may be shown on a terminal. */
    public String printable() {
        return hasLines ? TerminalText.lines(message()) : TerminalText.oneLine(message());
    }

    /** Returns a failure of the same kind, whose message starts with this sentence. */
    public CommandFailure prefixedWith(String sentence) {
        return new CommandFailure(kind, sentence + " " + message(), this);
    }

    public Kind kind() {
        return kind;
    }

    public int exitCode() {
        return exitCode;
    }

    public String message() {
        return requireNonNull(getMessage());
    }

    public JsonObject toJson() {
        JsonObject json =
                new JsonObject().with("ok", false).with("error", kind.word).with("message", message());
        for (Throwable cause = getCause(); cause != null; cause = cause.getCause()) {
            if (cause instanceof QuorateException call && kind == Kind.UNAVAILABLE) {
                return json.with("mayHaveRun", call.mayHaveRun());
            }
        }
        return json;
    }
}
