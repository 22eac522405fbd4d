package io.quorate.runtime.client;

import io.quorate.Audit;
import io.quorate.Backup;
import io.quorate.Client;
import io.quorate.ClusterStatus;
import io.quorate.ConfigurationException;
import io.quorate.Progress;
import io.quorate.RefusedException;
import io.quorate.UnavailableException;
import io.quorate.client.ClientCall;
import io.quorate.clientthreads.BackgroundCalls;
import io.quorate.maintenance.BackupSource;
import io.quorate.membership.Member;
import io.quorate.membership.View;
import io.quorate.message.ClientMessage;
import io.quorate.message.ReplyMessage.AuditReport;
import io.quorate.message.ReplyMessage.StatusReport;
import io.quorate.protocol.batch.IdentityKeyUpdate;
import io.quorate.protocol.batch.RequestKind;
import io.quorate.protocol.vote.Equivocation;
import io.quorate.runtime.support.DurabilityProviders;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/**
 * Implements {@link Client}. It is a light handle that holds a timeout and the purpose of its calls. The session,
 * connections and threads are in the {@link ClientEngine}, which all the handles of one client share.
 */
public final class ClientHandle implements Client, BackgroundCalls.Source {
    private static final Duration LONGEST = Duration.ofDays(36_500);

    /**
     * How long to wait for the other replicas' status after the first has answered, so that one which hangs does not
     * use up the whole timeout.
     */
    private static final long STATUS_GRACE_MILLIS = 2000;

    private static final long RETRY_MILLIS = 500;

    private final ClientEngine engine;
    private final CallSubmitter submitter;
    private final long timeoutMillis;
    private final CallSubmitter.Purpose purpose;

    public ClientHandle(ClientEngine engine, CallSubmitter submitter, long timeoutMillis) {
        this(engine, submitter, timeoutMillis, CallSubmitter.Purpose.APPLICATION);
    }

    private ClientHandle(
            ClientEngine engine, CallSubmitter submitter, long timeoutMillis, CallSubmitter.Purpose purpose) {
        this.purpose = purpose;
        this.engine = engine;
        this.submitter = submitter;
        this.timeoutMillis = timeoutMillis;
    }

    public static long millisOf(Duration timeout) {
        if (timeout.isNegative() || timeout.isZero()) {
            throw new ConfigurationException("A timeout must be longer than zero.");
        }
        return Math.max(1, (timeout.compareTo(LONGEST) > 0 ? LONGEST : timeout).toMillis());
    }

    @Override
    public byte[] invoke(byte[] command) {
        return submitter.call(RequestKind.COMMAND, command, deadline());
    }

    @Override
    public CompletableFuture<byte[]> submit(byte[] command) {
        return submitter.submit(purpose, RequestKind.COMMAND, command, deadline());
    }

    @Override
    public byte[] invoke(byte[] command, Duration wait) {
        return submitter.call(RequestKind.COMMAND, command, deadline(), waiting(wait));
    }

    @Override
    public CompletableFuture<byte[]> submit(byte[] command, Duration wait) {
        return submitter.submit(purpose, RequestKind.COMMAND, command, deadline(), waiting(wait));
    }

    private static Consumer<ClientCall> waiting(Duration wait) {
        long waitMillis = wait.isNegative() || wait.isZero() ? 0 : millisOf(wait);
        return call -> call.waitIfParked(waitMillis);
    }

    @Override
    public CompletableFuture<byte[]> submitTo(int replica, byte[] request) {
        CallSubmitter.Purpose direct =
                purpose == CallSubmitter.Purpose.LIBRARY ? CallSubmitter.Purpose.LIBRARY_DIRECT : purpose;
        return submitter.submit(direct, RequestKind.COMMAND, request, deadline(), call -> call.directTo(replica));
    }

    @Override
    public List<Integer> replicas() {
        return engine.view().ids();
    }

    @Override
    public long session() {
        return engine.session();
    }

    @Override
    public byte[] query(byte[] question) {
        return submitter.call(RequestKind.QUERY, question, deadline());
    }

    @Override
    public CompletableFuture<byte[]> submitQuery(byte[] question) {
        return submitter.submit(purpose, RequestKind.QUERY, question, deadline());
    }

    @Override
    public Client withTimeout(Duration timeout) {
        return new ClientHandle(engine, submitter, millisOf(timeout), purpose);
    }

    @Override
    public BackgroundCalls background() {
        return new BackgroundCalls(
                new ClientHandle(engine, submitter, timeoutMillis, CallSubmitter.Purpose.LIBRARY),
                new ClientHandle(engine, submitter, timeoutMillis, CallSubmitter.Purpose.REPETITION),
                new ClientHandle(engine, submitter, timeoutMillis, CallSubmitter.Purpose.CLEAN_UP),
                new ClientHandle(engine, submitter, timeoutMillis, CallSubmitter.Purpose.RENEWAL),
                engine.threads());
    }

    @Override
    public ClusterStatus status() {
        return statusReport();
    }

    /** Asks the replicas for their status. If that reveals a later view with other members, it asks those in turn. */
    public ClusterStatusReport statusReport() {
        long deadline = deadline();
        while (true) {
            View asked = engine.view();
            Map<Integer, StatusReport> reports = askStatus(asked, deadline);
            if (!asked.quorum()
                    .reachedBy(asked.ids().stream().filter(reports::containsKey).toList())) {
                engine.search(asked, deadline);
            }
            View view = engine.view();
            if (view.everyone().equals(asked.everyone()) || engine.now() >= deadline) {
                return overview(view, reports);
            }
        }
    }

    private Map<Integer, StatusReport> askStatus(View view, long deadline) {
        long id = engine.nextPollId();
        ReplicaPoll<StatusReport> poll =
                new ReplicaPoll<>(new ClientMessage.AskStatus(id), StatusReport.class, report -> report.id() == id);
        return engine.ask(view.everyone().stream().map(Member::id).toList(), poll, deadline, STATUS_GRACE_MILLIS);
    }

    private ClusterStatusReport overview(View view, Map<Integer, StatusReport> reports) {
        if (reports.isEmpty()) {
            throw engine.reachability().explain(new UnavailableException("No replica answered.", false));
        }
        List<Equivocation> claims = reports.values().stream()
                .flatMap(report -> report.evidence().stream())
                .toList();
        return ClusterStatusReport.of(view, reports, engine.reachability()::whyNoAnswer, engine.proven(claims));
    }

    @Override
    public Audit audit() {
        long deadline = deadline();
        long instance = orderSnapshot(RequestKind.AUDIT, deadline);

        long id = engine.nextPollId();
        ReplicaPoll<AuditReport> poll = new ReplicaPoll<>(
                new ClientMessage.AskAudit(id, instance), AuditReport.class, report -> report.id() == id);
        Audit audit = AuditResult.of(instance, engine.ask(poll, deadline, timeoutMillis));
        if (audit.digests().isEmpty()) {
            throw new UnavailableException("No replica gave its digest of instance " + instance + " in time.", false);
        }
        return audit;
    }

    @Override
    public Backup backup(Path file, String service, Progress progress) {
        BackupSource cluster = new RemoteCheckpointHolders(
                engine, this, () -> orderSnapshot(RequestKind.CHECKPOINT, deadline()), timeoutMillis);
        return DurabilityProviders.unchecked(
                () -> DurabilityProviders.maintenance().backUp(cluster, file, service, progress));
    }

    @Override
    public void close() {
        engine.close();
    }

    /**
     * Orders an audit or a checkpoint, and returns the instance at which it is taken. The replicas limit how often
     * these may be asked for, so it tries again until they accept or the deadline is near.
     */
    private long orderSnapshot(RequestKind operation, long deadline) {
        while (true) {
            long instance = ByteBuffer.wrap(submitter.call(operation, new byte[0], deadline))
                    .getLong();
            if (instance > 0) {
                return instance;
            }
            if (engine.now() + 2 * RETRY_MILLIS > deadline) {
                throw new RefusedException(
                        "An audit or backup pauses every replica, so the identity that asked rests for about 4 s for every 10 MB of"
                                + " state after each, and the cluster for a quarter of that. Try again, or give a longer timeout.");
            }
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(RETRY_MILLIS));
        }
    }

    public byte[] order(IdentityKeyUpdate update) {
        return submitter.call(RequestKind.ADMINISTER, update.toBytes(), deadline());
    }

    public ClientEngine engine() {
        return engine;
    }

    public long deadline() {
        return engine.now() + timeoutMillis;
    }
}
