package io.quorate.benchmarks.faulty.replicas;

import io.quorate.benchmarks.EchoService;
import io.quorate.benchmarks.faulty.FaultyProcessControl;
import io.quorate.crypto.CorrettoEd25519;
import io.quorate.crypto.Ed25519Scheme;
import io.quorate.crypto.SignatureScheme;
import io.quorate.durability.files.FileStorageProvider;
import io.quorate.durability.transfer.CollaborativeTransfer;
import io.quorate.host.ClientConnectionId;
import io.quorate.host.ReplicaClock;
import io.quorate.host.ReplicaHost;
import io.quorate.host.ReplicaKeys;
import io.quorate.host.ReplicaNetwork;
import io.quorate.host.ReplicaSettings;
import io.quorate.identity.CertificateVerifier;
import io.quorate.identity.CredentialsFile;
import io.quorate.identity.PartyIdentity;
import io.quorate.membership.KnownView;
import io.quorate.membership.Member;
import io.quorate.message.Message;
import io.quorate.node.ReplicaExecutors;
import io.quorate.node.ReplicaNode;
import io.quorate.settings.LogMode;
import io.quorate.settings.NetworkAddress;
import io.quorate.settings.Setting;
import io.quorate.settings.SettingCatalog;
import io.quorate.settings.Settings;
import io.quorate.settings.SettingsFile;
import io.quorate.storage.MemoryStorage;
import io.quorate.storage.Storage;
import io.quorate.storage.StorageProvider;
import io.quorate.transport.ReplicaTransport;
import io.quorate.transport.socket.NetworkPlatform;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.concurrent.Executors;
import java.util.function.Function;

/** An echo replica, put together from the product's parts, whose messages pass through a {@link TamperingNetwork}. */
final class TamperedEchoReplica<N extends TamperingNetwork> implements ReplicaTransport.Listener {
    private final ReplicaTransport transport;
    private final N network;
    private final ReplicaNode node;

    TamperedEchoReplica(Path directory, Function<ReplicaNetwork, N> tampering) {
        CorrettoEd25519 corretto = CorrettoEd25519.load();
        SignatureScheme scheme = new Ed25519Scheme(() -> corretto);
        PartyIdentity identity = CredentialsFile.read(directory);
        Member self = identity.member(scheme);
        Settings given = SettingsFile.read(directory, Setting.Scope.REPLICA);
        ReplicaSettings settings = given.forReplica();
        CertificateVerifier authority = new CertificateVerifier(identity.genesis());
        transport = new ReplicaTransport(
                NetworkPlatform.best(), identity, self.id(), authority, settings.maxRequestBytes(), this);
        transport.bind(new NetworkAddress(self.host(), self.port()), self);
        network = tampering.apply(transport);
        StorageProvider.StorageLocation location = new StorageProvider.StorageLocation(
                identity.genesis().id(),
                self.id(),
                directory.resolve(given.get(SettingCatalog.LOG_DIR)),
                directory.resolve(given.get(SettingCatalog.CHECKPOINT_DIR)));
        Storage storage = given.memoryOnly()
                ? new MemoryStorage()
                : new FileStorageProvider().open(location, given.get(SettingCatalog.LOG_MODE) == LogMode.SYNC);
        ReplicaKeys keys =
                new ReplicaKeys(identity.genesis(), self.id(), scheme.signer(identity.voteKey()), scheme, authority);
        ReplicaHost host = new ReplicaHost(
                keys,
                new KnownView(identity.view()),
                settings,
                new MachineClock(),
                new SecureRandom(),
                network,
                storage,
                event -> {});
        ReplicaExecutors executors = new ReplicaExecutors(
                transport.loop(), Executors.newSingleThreadExecutor(), Executors.newSingleThreadExecutor());
        node = new ReplicaNode(
                host, new EchoService(), executors, new CollaborativeTransfer(), FaultyProcessControl::fail);
    }

    /** Starts the replica, and returns its network, through which it is told to misbehave. */
    N start() {
        transport.loop().execute(node::start);
        transport.loop().every(ReplicaNode.TICK_MILLIS, node::onTick);
        transport.open();
        return network;
    }

    @Override
    public void onPeerMessage(int replica, Message message) {
        if (network.letsIn(replica, message)) {
            node.onPeerMessage(replica, message);
        }
    }

    @Override
    public void onPeerLink(int replica, boolean up) {
        node.onPeerLink(replica, up);
    }

    @Override
    public void onClientConnected(ClientConnectionId caller) {
        node.onClientConnected(caller);
    }

    @Override
    public void onClientMessage(ClientConnectionId caller, Message message) {
        if (network.letsIn(caller, message)) {
            node.onClientMessage(caller, message);
        }
    }

    @Override
    public void onClientClosed(ClientConnectionId caller) {
        node.onClientClosed(caller);
    }

    private static final class MachineClock implements ReplicaClock {
        @Override
        public long wallMillis() {
            return System.currentTimeMillis();
        }

        @Override
        public long monotonicMillis() {
            return System.nanoTime() / 1_000_000;
        }
    }
}
