package io.quorate.runtime;

import io.quorate.Audit;
import io.quorate.Backup;
import io.quorate.Client;
import io.quorate.ClusterStatus;
import io.quorate.ConfigurationException;
import io.quorate.Progress;
import io.quorate.RefusedException;
import io.quorate.UnavailableException;
import io.quorate.chain.Equivocation;
import io.quorate.chain.Operation;
import io.quorate.chain.Order;
import io.quorate.client.Call;
import io.quorate.maintenance.Holders;
import io.quorate.membership.Member;
import io.quorate.membership.View;
import io.quorate.message.ClientMessage;
import io.quorate.message.ReplyMessage.AuditReport;
import io.quorate.message.ReplyMessage.StatusReport;
import io.quorate.upkeep.Upkeep;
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
final class TimedClient implements Client, Upkeep.Source {
    private static final Duration LONGEST = Duration.ofDays(36_500);

    /**
     * How long to wait for the other replicas' status after the first has answered, so that one which hangs does not
     * use up the whole timeout.
     */
    private static final long STATUS_GRACE_MILLIS = 2000;

    private static final long RETRY_MILLIS = 500;

    private final ClientEngine engine;
    private final Admission admission;
    private final long timeoutMillis;
    private final Admission.Purpose purpose;

    TimedClient(ClientEngine engine, Admission admission, long timeoutMillis) {
        this(engine, admission, timeoutMillis, Admission.Purpose.APPLICATION);
    }

    private TimedClient(ClientEngine engine, Admission admission, long timeoutMillis, Admission.Purpose purpose) {
        this.purpose = purpose;
        this.engine = engine;
        this.admission = admission;
        this.timeoutMillis = timeoutMillis;
    }

    static long millisOf(Duration timeout) {
        if (timeout.isNegative() || timeout.isZero()) {
            throw new ConfigurationException("A timeout must be longer than zero, which " + timeout + " is not.");
        }
        return Math.max(1, (timeout.compareTo(LONGEST) > 0 ? LONGEST : timeout).toMillis());
    }

    @Override
    public byte[] invoke(byte[] command) {
        return admission.call(Operation.COMMAND, command, deadline());
    }

    @Override
    public CompletableFuture<byte[]> submit(byte[] command) {
        return admission.submit(purpose, Operation.COMMAND, command, deadline());
    }

    @Override
    public byte[] invoke(byte[] command, Duration wait) {
        return admission.call(Operation.COMMAND, command, deadline(), waiting(wait));
    }

    @Override
    public CompletableFuture<byte[]> submit(byte[] command, Duration wait) {
        return admission.submit(purpose, Operation.COMMAND, command, deadline(), waiting(wait));
    }

    private static Consumer<Call> waiting(Duration wait) {
        long waitMillis = wait.isNegative() || wait.isZero() ? 0 : millisOf(wait);
        return call -> call.waitIfParked(waitMillis);
    }

    @Override
    public CompletableFuture<byte[]> submitTo(int replica, byte[] request) {
        Admission.Purpose direct = purpose == Admission.Purpose.LIBRARY ? Admission.Purpose.LIBRARY_DIRECT : purpose;
        return admission.submit(direct, Operation.COMMAND, request, deadline(), call -> call.directTo(replica));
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
        return admission.call(Operation.QUERY, question, deadline());
    }

    @Override
    public CompletableFuture<byte[]> submitQuery(byte[] question) {
        return admission.submit(purpose, Operation.QUERY, question, deadline());
    }

    @Override
    public Client withTimeout(Duration timeout) {
        return new TimedClient(engine, admission, millisOf(timeout), purpose);
    }

    @Override
    public Upkeep upkeep() {
        return new Upkeep(
                new TimedClient(engine, admission, timeoutMillis, Admission.Purpose.LIBRARY),
                new TimedClient(engine, admission, timeoutMillis, Admission.Purpose.REPETITION),
                new TimedClient(engine, admission, timeoutMillis, Admission.Purpose.CLEAN_UP),
                new TimedClient(engine, admission, timeoutMillis, Admission.Purpose.RENEWAL),
                engine.threads());
    }

    @Override
    public ClusterStatus status() {
        return overview();
    }

    /** Asks the replicas for their status. If that reveals a later view with other members, it asks those in turn. */
    Overview overview() {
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
        long id = engine.nextInquiryId();
        Inquiry<StatusReport> inquiry =
                new Inquiry<>(new ClientMessage.AskStatus(id), StatusReport.class, report -> report.id() == id);
        return engine.ask(view.everyone().stream().map(Member::id).toList(), inquiry, deadline, STATUS_GRACE_MILLIS);
    }

    private Overview overview(View view, Map<Integer, StatusReport> reports) {
        if (reports.isEmpty()) {
            throw engine.reach().explain(new UnavailableException("No replica answered.", false));
        }
        List<Equivocation> claims = reports.values().stream()
                .flatMap(report -> report.evidence().stream())
                .toList();
        return Overview.of(view, reports, engine.reach()::silenceOf, engine.proven(claims));
    }

    @Override
    public Audit audit() {
        long deadline = deadline();
        long instance = orderSnapshot(Operation.AUDIT, deadline);

        long id = engine.nextInquiryId();
        Inquiry<AuditReport> inquiry =
                new Inquiry<>(new ClientMessage.AskAudit(id, instance), AuditReport.class, report -> report.id() == id);
        Audit audit = Digests.of(instance, engine.ask(inquiry, deadline, timeoutMillis));
        if (audit.digests().isEmpty()) {
            throw new UnavailableException("No replica gave its digest of instance " + instance + " in time.", false);
        }
        return audit;
    }

    @Override
    public Backup backup(Path file, String service, Progress progress) {
        Holders holders =
                new RemoteHolders(engine, this, () -> orderSnapshot(Operation.CHECKPOINT, deadline()), timeoutMillis);
        return Providers.unchecked(() -> Providers.maintenance().backUp(holders, file, service, progress));
    }

    @Override
    public void close() {
        engine.close();
    }

    /**
     * Orders an audit or a checkpoint, and returns the instance at which it is taken. The replicas limit how often
     * these may be asked for, so it tries again until they accept or the deadline is near.
     */
    private long orderSnapshot(Operation operation, long deadline) {
        while (true) {
            long instance = ByteBuffer.wrap(admission.call(operation, new byte[0], deadline))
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

    byte[] order(Order order) {
        return admission.call(Operation.ADMINISTER, order.toBytes(), deadline());
    }

    ClientEngine engine() {
        return engine;
    }

    long deadline() {
        return engine.now() + timeoutMillis;
    }
}
