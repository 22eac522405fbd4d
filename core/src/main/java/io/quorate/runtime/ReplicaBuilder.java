package io.quorate.runtime;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.MeterRegistry;
import io.quorate.ConfigurationException;
import io.quorate.Credentials;
import io.quorate.Replica;
import io.quorate.Service;
import io.quorate.atomicfiles.AtomicDirectory;
import io.quorate.atomicfiles.OwnerOnlyFiles;
import io.quorate.crypto.SignatureScheme;
import io.quorate.execution.recovery.TransferProvider;
import io.quorate.identity.CertificateRole;
import io.quorate.identity.CredentialsFile;
import io.quorate.identity.PartyIdentity;
import io.quorate.identity.ReplicaKeyPairs;
import io.quorate.identity.ReplicaKeyStorage;
import io.quorate.identity.ReplicaKeysPem;
import io.quorate.membership.Member;
import io.quorate.membership.View;
import io.quorate.protocol.limits.HeapShares;
import io.quorate.runtime.directory.ServiceNameFile;
import io.quorate.runtime.directory.SkipOrder;
import io.quorate.runtime.directory.StopRecordFile;
import io.quorate.runtime.directory.StorageFormatter;
import io.quorate.runtime.directory.StoragePaths;
import io.quorate.runtime.directory.ViewFile;
import io.quorate.runtime.replica.ListenAddresses;
import io.quorate.runtime.replica.RestartingReplica;
import io.quorate.runtime.replica.RunningReplica;
import io.quorate.runtime.support.DurabilityProviders;
import io.quorate.runtime.support.NativeSignatureLoader;
import io.quorate.runtime.support.ReplicaStatusRow;
import io.quorate.settings.LogMode;
import io.quorate.settings.ReplicaHeapPortion;
import io.quorate.settings.Setting;
import io.quorate.settings.SettingCatalog;
import io.quorate.settings.Settings;
import io.quorate.settings.SettingsFile;
import io.quorate.storage.MemoryStorage;
import io.quorate.storage.Storage;
import io.quorate.storage.StorageProvider;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Implements {@link Replica.Builder}. Before a replica starts, it checks the settings, keys and directories, and
 * refuses any combination under which the replica could forget votes that it has cast.
 */
public final class ReplicaBuilder implements Replica.Builder {
    private static final Pattern HOME_NAME = Pattern.compile("replica(-\\d+)?");
    private static final Pattern HOME_FILE =
            Pattern.compile("(credentials|keys)\\.pem|view|quorate\\.properties|replica\\.(pid|log.*)");
    private static final Pattern STORED_FILE = Pattern.compile("\\d{20}\\.\\w+|lock|service|\\.unfinished");

    /** Opens the storage. It is called only after the replica has bound its port. */
    private interface Opener {
        Storage open(Service service, HeapShares heap);
    }

    private final BuilderInputs inputs = new BuilderInputs(Setting.Scope.REPLICA);
    private final SignatureScheme scheme = NativeSignatureLoader.scheme();
    private @Nullable Path data;
    private @Nullable ReplicaKeyPairs stored;
    private @Nullable MeterRegistry registry;

    /** For {@link java.util.ServiceLoader}. */
    public ReplicaBuilder() {}

    @Override
    public Replica.Builder directory(Path directory) {
        inputs.directory(directory);
        return this;
    }

    @Override
    public Replica.Builder credentials(Credentials credentials) {
        inputs.credentials(credentials);
        return this;
    }

    @Override
    public Replica.Builder keyStore(KeyStore store, char[] password) {
        stored = ReplicaKeyStorage.from(requireNonNull(store, "store"), requireNonNull(password, "password"));
        return this;
    }

    @Override
    public String publicKeys() {
        Settings settings = inputs.settings();
        boolean isNew = stored == null
                && !settings.has(SettingCatalog.KEYS_PASSWORD_FILE)
                && Files.notExists(keysFile(settings));
        return ReplicaKeysPem.encode(
                (isNew ? ReplicaKeyStorage.create(keysFile(settings)) : ownKeys(settings)).publicPart());
    }

    @Override
    public Replica.Builder meterRegistry(MeterRegistry given) {
        registry = requireNonNull(given, "registry");
        return this;
    }

    @Override
    public Replica.Builder dataDirectory(Path directory) {
        data = requireNonNull(directory, "directory");
        return this;
    }

    @Override
    public Replica.Builder set(String key, String value) {
        inputs.set(key, value);
        return this;
    }

    @Override
    public Optional<String> get(String key) {
        return inputs.settings().text(key);
    }

    @Override
    public Replica.Builder format() {
        PartyIdentity identity = inputs.identity(CertificateRole.REPLICA);
        Settings settings = inputs.settings().consistent();
        if (!settings.memoryOnly()) {
            StorageProvider.StorageLocation location = place(identity, identity.member(scheme), settings);
            try {
                StorageFormatter.format(DurabilityProviders.storage(), location);
                StorageFormatter.finish(location);
            } catch (IOException e) {
                throw new ConfigurationException("Cannot format " + location.logDirectory() + ": " + e, e);
            }
        }
        return this;
    }

    @Override
    public Replica start(Service service) {
        requireNonNull(service, "service");
        try {
            return launch(service);
        } catch (RuntimeException | Error e) {
            try {
                service.close();
            } catch (RuntimeException also) {
                e.addSuppressed(also);
            }
            throw e;
        }
    }

    @Override
    public Replica keepRunning(Supplier<? extends Service> services) {
        PartyIdentity identity = inputs.identity(CertificateRole.REPLICA);
        return RestartingReplica.start(
                () -> start(services.get()),
                ReplicaStatusRow.down(identity.view(), identity.member(scheme), "it is waiting to start", List.of()));
    }

    private Replica launch(Service service) {
        Settings settings = inputs.settings().consistent();
        PartyIdentity identity = withKeys(inputs.identity(CertificateRole.REPLICA), settings);
        Member self = identity.member(scheme);
        Opener opener = opener(identity, self, settings);
        TransferProvider transfers = DurabilityProviders.transfers();

        // A cluster without storage counts positions from the start each time it restarts, so skip orders do not apply
        // to it.
        Path home = settings.memoryOnly() ? null : inputs.directory() == null ? data : inputs.directory();
        Set<Long> skipped = home == null ? Set.of() : SkipOrder.positionsIn(home, identity.genesis());
        StopRecordFile stops = new StopRecordFile(home, identity.genesis().id());
        ViewFile viewFile = new ViewFile(settings.memoryOnly() ? null : data == null ? home : data, identity.genesis());
        View view = viewFile.orNewer(identity.view());
        if (!view.lists(self)) {
            throw new ConfigurationException("Replica " + self.id() + " has been removed or replaced: its keys are not"
                    + " in view " + view.number() + ". An administrator can add it again, with new keys.");
        }
        restrictFiles(identity, self, settings);
        ReplicaHeapPortion heap = ReplicaHeapPortion.join(settings);
        try {
            RunningReplica replica = new RunningReplica(
                    identity.startingFrom(view),
                    scheme,
                    settings.forReplica().skipping(skipped).withHeap(heap),
                    new RunningReplica.Resources(ListenAddresses.of(settings), stops, viewFile, registry));
            replica.start(() -> opener.open(service, heap.get()), transfers, service);
            var unused = replica.stopped().whenComplete((none, failure) -> heap.close());
            return replica;
        } catch (RuntimeException | Error e) {
            heap.close();
            throw e;
        }
    }

    @Override
    public void writeTo(Path directory) {
        PartyIdentity identity = inputs.identity(CertificateRole.REPLICA);
        Settings settings =
                inputs.settingsFor(identity.member(scheme), identity.view()).consistent();
        Path model = inputs.directory();
        try {
            AtomicDirectory.create(directory, false, draft -> {
                CredentialsFile.write(draft, identity);
                SettingsFile.write(draft, Setting.Scope.REPLICA, settings);
                if (model != null) {
                    // The new replica may replay the part of the log that holds the skipped requests.
                    SkipOrder.copy(model, draft, identity.genesis());
                }
            });
        } catch (IOException e) {
            throw new ConfigurationException(directory + " cannot be written: " + e, e);
        }
    }

    /**
     * Makes the replica's files readable by their owner alone. Release 1.0.0 created them with the permissions of the
     * umask, and copying a directory to its host may do the same.
     */
    private void restrictFiles(PartyIdentity identity, Member self, Settings settings) {
        Path home = inputs.directory();
        try {
            // A directory of another name may be the application's own, with the replica's files among others.
            if (home != null && Files.exists(home.resolve("credentials.pem"))) {
                boolean dedicated = HOME_NAME
                        .matcher(String.valueOf(home.toRealPath().getFileName()))
                        .matches();
                OwnerOnlyFiles.restrictOwn(home, dedicated ? name -> true : HOME_FILE.asMatchPredicate());
            }
            if (stored == null && !inputs.identity(CertificateRole.REPLICA).hasKeys()) {
                OwnerOnlyFiles.restrictAll(keysFile(settings));
            }
            if (!settings.memoryOnly()) {
                StorageProvider.StorageLocation location = place(identity, self, settings);
                OwnerOnlyFiles.restrictOwn(location.logDirectory(), STORED_FILE.asMatchPredicate());
                OwnerOnlyFiles.restrictOwn(location.checkpointDirectory(), STORED_FILE.asMatchPredicate());
            }
        } catch (IOException e) {
            throw new ConfigurationException("The replica's directories cannot be read: " + e, e);
        }
    }

    private PartyIdentity withKeys(PartyIdentity identity, Settings settings) {
        if (identity.hasKeys()) {
            if (stored != null) {
                throw new ConfigurationException(
                        "The credentials of " + identity + " hold keys of their own, so the key"
                                + " store would go unused. Have them issued for its public keys.");
            }
            return identity;
        }
        if (stored == null && Files.notExists(keysFile(settings))) {
            throw new ConfigurationException(
                    "The credentials of " + identity + " hold no private keys, and there is no " + keysFile(settings)
                            + ". Set keys.file to the file that `quorate keys` made on this host.");
        }
        return identity.with(
                ownKeys(settings), stored == null ? keysFile(settings).toString() : "the key store");
    }

    private ReplicaKeyPairs ownKeys(Settings settings) {
        return stored != null
                ? stored
                : ReplicaKeyStorage.read(
                        keysFile(settings),
                        settings.get(SettingCatalog.KEYS_PASSWORD_FILE)
                                .map(this::beside)
                                .orElse(null));
    }

    private Path keysFile(Settings settings) {
        return beside(settings.get(SettingCatalog.KEYS_FILE));
    }

    private Path beside(Path file) {
        Path base = inputs.directory() == null ? data : inputs.directory();
        return base == null ? file : base.resolve(file);
    }

    /** Checks the storage settings now, and returns what opens the storage later. Nothing is written until then. */
    private Opener opener(PartyIdentity identity, Member self, Settings settings) {
        if (!settings.memoryOnly()) {
            StorageProvider.StorageLocation location = place(identity, self, settings);
            requireNoLogLeftBehind(location.logDirectory());
            StorageProvider provider = DurabilityProviders.storage();
            return (service, heap) -> {
                Storage opened = provider.open(location, settings.get(SettingCatalog.LOG_MODE) == LogMode.SYNC);
                opened.log().limitCache(heap.logQueueBytes());
                return adopt(opened, location, service);
            };
        }
        if (data != null || inputs.directory() != null) {
            // If the replica later returned to that log, it would have forgotten the votes in between without knowing
            // it.
            Path log = place(identity, self, settings).logDirectory();
            if (StoragePaths.holdsAnything(log)) {
                throw new ConfigurationException("log.mode=memory contradicts the log in " + log
                        + ". Choose another mode, or delete that log to give its data up.");
            }
        }
        return (service, heap) -> new MemoryStorage();
    }

    /** Records that the storage is in use, and by which service, before anything runs on it. */
    private static Storage adopt(Storage opened, StorageProvider.StorageLocation location, Service service) {
        try {
            StorageFormatter.finish(location);
            ServiceNameFile.keep(location.logDirectory(), service);
            return opened;
        } catch (IOException e) {
            opened.close();
            throw new UncheckedIOException("Cannot write in " + location.logDirectory() + ": " + e, e);
        }
    }

    /**
     * Refuses to start if {@code log.dir} names an empty directory while a log lies in the default or the previously
     * configured one. The replica would lose its votes, and changing the setting back later would revive an outdated
     * copy of them.
     */
    private void requireNoLogLeftBehind(Path log) {
        Path directory = inputs.directory();
        if (directory == null || data != null || StoragePaths.holdsAnything(log)) {
            return;
        }
        for (Path usual :
                List.of(SettingCatalog.LOG_DIR.fallback(), inputs.stored().get(SettingCatalog.LOG_DIR))) {
            if (StoragePaths.holdsAnything(directory.resolve(usual))) {
                throw new ConfigurationException("log.dir names " + log + ", which holds no log, and there is one in "
                        + directory.resolve(usual) + ". Move it there, or delete it to give its data up.");
            }
        }
    }

    private StorageProvider.StorageLocation place(PartyIdentity identity, Member self, Settings settings) {
        Path base = inputs.directory() == null ? data : inputs.directory();
        if (base == null && !(settings.has(SettingCatalog.LOG_DIR) && settings.has(SettingCatalog.CHECKPOINT_DIR))) {
            throw new ConfigurationException("A replica needs a place for its files: give a directory, a data"
                    + " directory, or both log.dir and checkpoint.dir.");
        }
        return StoragePaths.of(identity.genesis(), self.id(), settings, base == null ? Path.of("") : base, data);
    }
}
