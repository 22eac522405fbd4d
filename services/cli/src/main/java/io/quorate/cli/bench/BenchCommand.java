package io.quorate.cli.bench;

import io.quorate.Client;
import io.quorate.ServiceException;
import io.quorate.benchmarks.ClosedLoop;
import io.quorate.benchmarks.EchoService;
import io.quorate.benchmarks.LoadResult;
import io.quorate.benchmarks.OpenLoop;
import io.quorate.benchmarks.RequestSender;
import io.quorate.cli.invocation.CommandAction;
import io.quorate.cli.invocation.Invocation;
import io.quorate.cli.io.CommandFailure;
import io.quorate.cli.io.JsonObject;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * {@code quorate bench}: loads a cluster that runs the echo service. With {@code --in-flight}, a request is sent
 * whenever one is answered. With {@code --rate}, requests are sent on a schedule, whether or not they are answered.
 */
@Command(
        name = "bench",
        description = "Measure the throughput and latency of an echo cluster.",
        footer = "%nExample:%n  quorate up --service echo%n  quorate bench --in-flight 4000")
public final class BenchCommand implements CommandAction {
    private static final int MAX_CLIENTS = 1000;
    private static final int MAX_IN_FLIGHT = 1_000_000;
    private static final int MAX_RATE = 10_000_000;

    @Option(names = "--request-bytes", paramLabel = "N", description = "Default: 0. At least 5 go if a reply has any.")
    int requestBytes;

    @Option(names = "--reply-bytes", paramLabel = "N", description = "Default: 0.")
    int replyBytes;

    @Option(names = "--clients", paramLabel = "N", description = "Separate sessions and connections. Default: 1.")
    int clients = 1;

    @Option(names = "--in-flight", paramLabel = "N", description = "Requests that each keeps going. Default: 1.")
    int inFlight = 1;

    @Option(
            names = "--rate",
            paramLabel = "N",
            description = "Send N a second in all, answered or not, in place of --in-flight.")
    @Nullable
    Integer rate;

    @Option(names = "--reads", description = "Send queries, which are not ordered.")
    boolean reads;

    @Option(names = "--warmup", paramLabel = "TIME", description = "Not measured. Default: 10s.")
    Duration warmup = Duration.ofSeconds(10);

    @Option(names = "--duration", paramLabel = "TIME", description = "Measured. Default: 15s.")
    Duration duration = Duration.ofSeconds(15);

    @Override
    public void run(Invocation invocation) throws IOException, InterruptedException {
        if (clients < 1 || clients > MAX_CLIENTS || inFlight < 1 || (long) clients * inFlight > MAX_IN_FLIGHT) {
            throw CommandFailure.invalid("--clients must be 1 to " + MAX_CLIENTS
                    + " and --in-flight at least 1, with at most " + MAX_IN_FLIGHT + " requests in flight altogether.");
        }
        if (rate != null && (rate < 1 || rate > MAX_RATE || inFlight != 1)) {
            throw CommandFailure.invalid("--rate must be 1 to " + MAX_RATE + ", and excludes --in-flight.");
        }
        if (duration.isZero()) {
            throw CommandFailure.invalid("--duration must be more than 0.");
        }
        LoadResult result = measure(invocation, EchoService.request(requestBytes, replyBytes));
        invocation.result(
                new JsonObject()
                        .with("opsPerSecond", Math.round(result.opsPerSecond() * 10) / 10.0)
                        .with("p50Micros", result.p50Micros())
                        .with("p99Micros", result.p99Micros())
                        .with("maxMicros", result.maxMicros())
                        .with("errors", result.errors()),
                String.format(
                        Locale.ROOT,
                        "%,.0f operations a second; latency p50 %,d µs, p99 %,d µs, max %,d µs; %,d errors",
                        result.opsPerSecond(),
                        result.p50Micros(),
                        result.p99Micros(),
                        result.maxMicros(),
                        result.errors()));
        if (result.unsent() > 0) {
            invocation.note(
                    "The cluster is slower than --rate: " + result.unsent() + " requests found no room in time.");
        }
        result.firstError().map(CommandFailure::of).ifPresent(failure -> {
            if (result.operations() == 0) {
                throw failure;
            }
            invocation.note("The first error: " + failure.message());
        });
    }

    private LoadResult measure(Invocation invocation, byte[] request) throws InterruptedException {
        List<Client> sessions = new ArrayList<>();
        try {
            List<RequestSender> senders = new ArrayList<>();
            for (int i = 0; i < clients; i++) {
                Client client = invocation.connect(invocation.options().clientDirectory());
                sessions.add(client);
                RequestSender sender = reads ? () -> client.submitQuery(request) : () -> client.submit(request);
                requireEcho(sender);
                senders.add(sender);
            }
            return rate == null
                    ? ClosedLoop.run(senders, inFlight, replyBytes, warmup, duration)
                    : OpenLoop.run(senders, rate, replyBytes, warmup, duration);
        } finally {
            sessions.forEach(Client::close);
        }
    }

    /**
     * Sends one request to check that the service is echo. That also opens the session, and reveals a dead cluster or
     * an oversize request before the measurement starts.
     */
    private void requireEcho(RequestSender sender) {
        String advice = "bench needs a cluster made with --service echo, and sizes within request.max-bytes.";
        try {
            if (sender.send().join().length != replyBytes) {
                throw CommandFailure.invalid(advice);
            }
        } catch (CompletionException e) {
            throw e.getCause() instanceof ServiceException
                    ? CommandFailure.of(e).prefixedWith(advice)
                    : e;
        }
    }
}
