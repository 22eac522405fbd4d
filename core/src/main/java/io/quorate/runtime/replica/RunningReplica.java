package io.quorate.runtime.replica;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.MeterRegistry;
import io.quorate.ConfigurationException;
import io.quorate.LocalFailureException;
import io.quorate.Replica;
import io.quorate.ReplicaStatus;
import io.quorate.Service;
import io.quorate.crypto.SignatureScheme;
import io.quorate.execution.recovery.TransferProvider;
import io.quorate.flowcontrol.FlowLimits;
import io.quorate.host.ClientConnectionId;
import io.quorate.host.CountedEvent;
import io.quorate.host.ReplicaClock;
import io.quorate.host.ReplicaHost;
import io.quorate.host.ReplicaKeys;
import io.quorate.host.ReplicaSettings;
import io.quorate.identity.CertificateExpiry;
import io.quorate.identity.CertificateVerifier;
import io.quorate.identity.PartyIdentity;
import io.quorate.membership.KnownView;
import io.quorate.membership.Member;
import io.quorate.membership.View;
import io.quorate.message.Message;
import io.quorate.message.ReplyMessage;
import io.quorate.monitor.ReplicaMonitor;
import io.quorate.node.ReplicaExecutors;
import io.quorate.node.ReplicaNode;
import io.quorate.protocol.vote.ViewChain;
import io.quorate.runtime.directory.StopRecordFile;
import io.quorate.runtime.directory.ViewFile;
import io.quorate.runtime.support.ReplicaStatusRow;
import io.quorate.runtime.support.SingleThreadExecutor;
import io.quorate.runtime.support.SystemClock;
import io.quorate.settings.NetworkAddress;
import io.quorate.storage.Storage;
import io.quorate.transport.ReplicaTransport;
import io.quorate.transport.WebServer;
import io.quorate.transport.socket.IoLoop;
import io.quorate.transport.socket.NetworkPlatform;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs the deterministic {@link ReplicaNode} on real threads, sockets and storage, and releases them all when it stops.
 *
 * <p>A replica has three main threads. The transport's event loop orders requests, the execution thread calls the
 * service, and the archive thread does slow work on files. An unexpected exception on any of them stops the replica,
 * because its state is then unknown and it must not go on voting.
 */
public final class RunningReplica implements Replica {
    private static final Logger LOG = LoggerFactory.getLogger(RunningReplica.class);

    /** How long closing waits for a service that is in the middle of a call. */
    private static final long SERVICE_MILLIS = 30_000;

    private static final Duration DECISION_WAIT = Duration.ofSeconds(1);
    private static final Duration DECISION_POLL = Duration.ofMillis(5);

    private final ReplicaKeys keys;
    private final ReplicaSettings settings;
    private final Resources resources;
    private final KnownView known;
    private final String name;
    private final ReplicaTransport transport;
    private final SingleThreadExecutor execution;
    private final SingleThreadExecutor archive;
    private final ReplicaClock clock = new SystemClock();
    private final ReplicaMonitor monitor;
    private final CertificateExpiry expiry;
    private final CompletableFuture<Void> stopped = new CompletableFuture<>();
    private volatile @Nullable Storage storage;
    private volatile @Nullable ReplicaNode node;
    private volatile @Nullable Thread closer;
    private volatile @Nullable WebServer web;
    private volatile @Nullable View removedIn;

    /** The service, once the start has succeeded. If the start fails, the builder closes the service instead. */
    private volatile @Nullable Service started;

    /** This replica's entry in the newest view that contains it. */
    private volatile Member listed;

    private volatile @Nullable NetworkAddress bound;

    /**
     * What a replica uses besides its storage: its addresses, the small files in its directory, and the application's
     * meter registry, if any.
     */
    public record Resources(
            ListenAddresses listenAddresses,
            StopRecordFile stops,
            ViewFile viewFile,
            @Nullable MeterRegistry registry) {}

    public RunningReplica(
            PartyIdentity identity, SignatureScheme scheme, ReplicaSettings settings, Resources resources) {
        this.listed = identity.member(scheme);
        int self = listed.id();
        CertificateVerifier authority = new CertificateVerifier(identity.genesis());
        this.keys = new ReplicaKeys(identity.genesis(), self, scheme.signer(identity.voteKey()), scheme, authority);
        this.settings = settings;
        this.resources = resources;
        this.known = new KnownView(identity.view());
        this.name = "quorate-replica-" + self;
        this.expiry = CertificateExpiry.of(identity);
        this.monitor = new ReplicaMonitor(
                identity, self, clock, resources.listenAddresses().http().isPresent(), resources.registry());
        this.execution = new SingleThreadExecutor(name + "-execution", false, this::stop);
        this.archive = new SingleThreadExecutor(name + "-archive", false, this::stop);
        this.transport = new ReplicaTransport(
                NetworkPlatform.best(),
                identity,
                self,
                authority,
                FlowLimits.ofReplica(settings),
                new TransportListener());
    }

    /**
     * Starts the replica. The port is bound before the storage is opened, so that a start which fails because the
     * replica is already running has touched no file.
     */
    public void start(Supplier<Storage> opener, TransferProvider transfers, Service service) {
        try {
            bind();
            web = HttpEndpoint.open(resources.listenAddresses(), listed, known.get(), monitor.routes(), this::views);
            Storage opened = monitor.timing(opener.get());
            storage = opened;
            resources.stops().onStart(opened.log().recovered().reached());
            ReplicaHost host = new ReplicaHost(
                    keys,
                    known,
                    settings,
                    clock,
                    new SecureRandom(),
                    transport,
                    opened,
                    monitor::count,
                    monitor.probe());
            node = new ReplicaNode(
                    host,
                    service,
                    new ReplicaExecutors(transport.loop(), execution, archive),
                    transfers,
                    new NodeOwner());
        } catch (RuntimeException | Error e) {
            release(e);
            throw e;
        }
        started = service;
        transport.loop().execute(() -> step(ReplicaNode::start));
        transport.loop().every(ReplicaNode.TICK_MILLIS, () -> step(this::onTick));
        expiry.announce();
        transport.loop().every(CertificateExpiry.REPEAT_MILLIS, expiry::announce);
        transport.open();
    }

    private void bind() {
        NetworkAddress address = resources.listenAddresses().forPeers(listed);
        transport.bind(address, listed);
        bound = address;
    }

    private @Nullable ViewChain views() {
        ReplicaNode running = node;
        return running == null ? null : running.views();
    }

    private void onTick(ReplicaNode running) {
        running.onTick();
        monitor.onTick(running, known.get());
    }

    /**
     * Saves a new view, and moves to the replica's new address if that has changed. It runs on the archive thread,
     * because both steps block.
     */
    private void follow(View view) {
        resources.viewFile().remember(view);

        listed = requireNonNull(view.listed(keys.self()));
        try {
            if (!resources.listenAddresses().forPeers(listed).equals(bound) && closer == null) {
                bind();
                transport.open();
            }
        } catch (ConfigurationException e) {
            LOG.warn("Replica {} has a new address, and stays at {}: {}", keys.self(), bound, e.getMessage());
        }
    }

    @Override
    public ReplicaStatus status() {
        ReplyMessage.StatusReport report = requireNonNull(node).status();
        return closer == null
                ? ReplicaStatusRow.of(known.get(), listed, report, report.evidence())
                : ReplicaStatusRow.down(
                        known.get(),
                        listed,
                        removedIn == null ? "it has stopped" : "it has been removed",
                        report.evidence());
    }

    @Override
    public CompletableFuture<Void> stopped() {
        return stopped;
    }

    @Override
    public void close() {
        if (node != null && !execution.isCurrent()) {
            awaitLastDecision(node);
        }
        stop(null);
        // A service may close its own replica. Stopping waits for that call to return, so the call must not wait for
        // the stop.
        if (!execution.isCurrent()) {
            IoLoop.join(closer, Long.MAX_VALUE / 2_000_000);
        }
    }

    /**
     * Waits up to a second for the batch in progress to be decided. A busy replica has nearly always executed a batch
     * ahead of its decision, and cannot take its final checkpoint in that state.
     */
    private void awaitLastDecision(ReplicaNode stopping) {
        long deadline = System.nanoTime() + DECISION_WAIT.toNanos();
        while (closer == null && stopping.prepareStop() && System.nanoTime() - deadline < 0) {
            LockSupport.parkNanos(DECISION_POLL.toNanos());
        }
    }

    /**
     * Begins to stop, once. Any of the replica's threads may call this, so a new thread does the waiting for them to
     * end.
     */
    private synchronized void stop(@Nullable Throwable failure) {
        if (closer != null) {
            return;
        }
        if (node != null) {
            node.stop();
        }
        Thread thread = new Thread(() -> finish(failure), name + "-closing");
        thread.setDaemon(false);
        thread.start();
        closer = thread;
    }

    private void finish(@Nullable Throwable failure) {
        Throwable cause = failure;
        try {
            if (failure != null) {
                LOG.error("Replica {} stops: {}", keys.self(), failure.toString(), failure);
            }
            release(failure);
        } catch (RuntimeException | Error e) {
            LOG.error("Replica {} did not close cleanly", keys.self(), e);
            cause = failure == null ? e : failure;
        }
        if (cause == null) {
            LOG.info("Replica {} has stopped", keys.self());
            stopped.complete(null);
        } else {
            stopped.completeExceptionally(cause);
        }
    }

    private void release(@Nullable Throwable failure) {
        try (Storage closedLast = storage;
                ReplicaMonitor closedNext = monitor) {
            // The HTTP server closes first, so that the replica does not report itself ready while its service finishes
            // a call.
            if (web != null) {
                web.close();
            }
            transport.close();
            execution.close(SERVICE_MILLIS);
            archive.close(SERVICE_MILLIS);
            View without = removedIn;
            if (without != null) {
                resources.viewFile().remember(without);
            }
            resources.stops().onStop(failure, node == null ? 0 : node.answered());
            if (node != null) {
                if (failure == null && without == null) {
                    checkpoint(node);
                }
                node.release();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            if (started != null) {
                started.close();
            }
        }
    }

    /**
     * Takes a final checkpoint, which shortens the next start. A failure is only logged, because the log holds
     * everything anyway.
     */
    private void checkpoint(ReplicaNode stopping) {
        try {
            stopping.checkpointBeforeStop();
        } catch (IOException | LocalFailureException e) {
            LOG.warn("Replica {} took no checkpoint before it stopped: {}", keys.self(), e.toString());
        }
    }

    /**
     * Gives the node an input. An exception from the node means that one of our own invariants is broken, so it stops
     * the replica. Left to the transport, it would only close a connection.
     */
    private void step(Consumer<ReplicaNode> input) {
        try {
            input.accept(requireNonNull(node));
        } catch (RuntimeException | Error e) {
            stop(e);
        }
    }

    private final class NodeOwner implements ReplicaNode.Owner {
        @Override
        public void onFailure(Throwable cause) {
            stop(cause);
        }

        @Override
        public String note() {
            return expiry.warning();
        }

        @Override
        public void onView(View view) {
            archive.execute(() -> follow(view));
        }

        @Override
        public void onRemoved(View view) {
            LOG.info("Replica {} has been removed from the cluster, and nobody needs it any longer", keys.self());
            removedIn = view;
            stop(null);
        }
    }

    private final class TransportListener implements ReplicaTransport.Listener {
        @Override
        public void onIntroduction(Message message, Consumer<Message> reply) {
            step(running -> running.onIntroduction(message, reply));
        }

        @Override
        public void onPeerMessage(int replica, Message message) {
            step(running -> running.onPeerMessage(replica, message));
        }

        @Override
        public void onMalformed(int sender) {
            monitor.count(CountedEvent.REJECTED_MESSAGE);
            monitor.probe().onRejected(sender);
        }

        @Override
        public void onPeerLink(int replica, boolean up) {
            step(running -> running.onPeerLink(replica, up));
        }

        @Override
        public void onClientConnected(ClientConnectionId caller) {
            step(running -> running.onClientConnected(caller));
        }

        @Override
        public boolean prepare(ClientConnectionId caller, Message message) {
            return requireNonNull(node).prepare(caller, message);
        }

        @Override
        public void onClientMessage(ClientConnectionId caller, Message message) {
            step(running -> running.onClientMessage(caller, message));
        }

        @Override
        public void onClientClosed(ClientConnectionId caller) {
            step(running -> running.onClientClosed(caller));
        }
    }
}
