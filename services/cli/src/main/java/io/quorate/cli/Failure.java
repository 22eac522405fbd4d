package io.quorate.cli;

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

/** Why a command did not succeed, as the user is told. */
final class Failure extends RuntimeException {
    /** The outcomes, each with its exit code and its name in JSON. */
    enum Kind {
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

        final int exitCode;
        final String word;

        Kind(int exitCode, String word) {
            this.exitCode = exitCode;
            this.word = word;
        }
    }

    private static final Pattern FOREIGN = Pattern.compile(
            "(?s)(?:The cluster does not answer as [^.]+\\. )?This is not (?:a request|an administrator's command) for (the [^:]+): "
                    + "(?:its format version is|its version or its code|(?:request|operation) \\d+ is unknown|it is cut short).*");

    private final Kind kind;
    private int exitCode;
    private boolean hasLines;

    Failure(Kind kind, String message) {
        this(kind, message, null);
    }

    Failure(Kind kind, String message, @Nullable Throwable cause) {
        super(plain(message), cause);
        this.kind = kind;
        this.exitCode = kind.exitCode;
    }

    /** A service knows only that some bytes are not its own. The likely reason is for the command to give. */
    private static String plain(String message) {
        Matcher foreign = FOREIGN.matcher(message);
        return foreign.matches()
                ? "This cluster runs " + foreign.group(1) + ", and the command is for another service. `quorate up` and"
                        + " `init` choose one with --service."
                : message;
    }

    /** A program that the command ran for the user has failed, and its code is passed on. */
    static Failure ofProgram(int exitCode) {
        Failure failure = new Failure(Kind.FAILED, "The program exited with " + exitCode + ".");
        failure.exitCode = exitCode;
        return failure;
    }

    static Failure invalid(String message) {
        return new Failure(Kind.INVALID, message);
    }

    static Failure of(Throwable thrown) {
        if (thrown instanceof Failure failure) {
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
            return new Failure(Kind.GONE, message, thrown);
        }
        if (thrown instanceof NoSuchFileException) {
            return new Failure(Kind.INVALID, "There is no such file: " + message, thrown);
        }
        if (thrown instanceof AccessDeniedException) {
            return new Failure(Kind.INVALID, "Permission was denied: " + message, thrown);
        }
        if (thrown instanceof IllegalArgumentException || thrown instanceof IOException) {
            return new Failure(Kind.INVALID, message, thrown);
        }
        return new Failure(Kind.FAILED, thrown + " (--verbose shows where)", thrown);
    }

    private static Failure ofCall(QuorateException call, String message) {
        if (call instanceof ServiceException) {
            return new Failure(Kind.INVALID, message, call);
        }
        if (call instanceof DeniedException) {
            return new Failure(Kind.DENIED, message, call);
        }
        if (call instanceof RefusedException) {
            return new Failure(Kind.REFUSED, message, call);
        }
        if (call instanceof DisagreementException) {
            return new Failure(Kind.DISAGREEMENT, message, call);
        }
        String outcome = call.mayHaveRun() ? "may have run" : "did not run";
        return new Failure(
                Kind.UNAVAILABLE,
                message.contains(outcome) ? message : message + " The request " + outcome + ".",
                call);
    }

    /** Marks a message whose line breaks are the command's own. In any other they came with a name or an argument. */
    Failure inLines() {
        hasLines = true;
        return this;
    }

    /** The message as it may be shown on a terminal. */
    String printable() {
        return hasLines ? Text.lines(message()) : Text.oneLine(message());
    }

    /** This failure, with a sentence before its message. */
    Failure after(String sentence) {
        return new Failure(kind, sentence + " " + message(), this);
    }

    Kind kind() {
        return kind;
    }

    int exitCode() {
        return exitCode;
    }

    String message() {
        return requireNonNull(getMessage());
    }

    Json toJson() {
        Json json = new Json().with("ok", false).with("error", kind.word).with("message", message());
        for (Throwable cause = getCause(); cause != null; cause = cause.getCause()) {
            if (cause instanceof QuorateException call && kind == Kind.UNAVAILABLE) {
                return json.with("mayHaveRun", call.mayHaveRun());
            }
        }
        return json;
    }
}
