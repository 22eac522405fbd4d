package io.quorate.runtime;

import io.quorate.Backup;
import io.quorate.ConfigurationException;
import io.quorate.Maintenance;
import io.quorate.Progress;
import io.quorate.Salvage;
import io.quorate.Service;
import io.quorate.Verification;
import io.quorate.crypto.Ed25519Scheme;
import io.quorate.identity.CertificateRole;
import io.quorate.identity.CredentialsFile;
import io.quorate.identity.PartyIdentity;
import io.quorate.maintenance.StoppedReplica;
import io.quorate.maintenance.VerificationFindings;
import io.quorate.membership.Member;
import io.quorate.membership.View;
import io.quorate.runtime.admin.SkipSafetyCheck;
import io.quorate.runtime.directory.SkipOrder;
import io.quorate.runtime.directory.StopRecordFile;
import io.quorate.runtime.directory.StopRecordFile.Stop;
import io.quorate.runtime.directory.StoragePaths;
import io.quorate.runtime.directory.ViewFile;
import io.quorate.runtime.support.DurabilityProviders;
import io.quorate.settings.EnvironmentSettings;
import io.quorate.settings.Setting;
import io.quorate.settings.Settings;
import io.quorate.settings.SettingsFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;

/**
 * Implements {@link Maintenance}. It reads the credentials, settings and skip orders in the directories of stopped
 * replicas, and leaves their logs, checkpoints and backups to the durability module.
 */
public final class OfflineMaintenance implements Maintenance {
    /** For {@link java.util.ServiceLoader}. */
    public OfflineMaintenance() {}

    @Override
    public Backup describe(Path backup) {
        return DurabilityProviders.unchecked(
                () -> DurabilityProviders.maintenance().describe(backup));
    }

    @Override
    public void probe(Path backup, Service service) {
        try {
            DurabilityProviders.maintenance().probe(backup, service);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public Verification verify(Path path, Consumer<Verification.Entry> log, Progress progress) {
        if (!Files.isDirectory(path)) {
            return DurabilityProviders.unchecked(
                    () -> DurabilityProviders.maintenance().verify(path, progress));
        }
        StoppedReplica replica = locate(path);
        Verification data = DurabilityProviders.unchecked(
                () -> DurabilityProviders.maintenance().verify(replica, log, progress));
        List<String> damage = new ArrayList<>(data.damage());
        List<String> notes = new ArrayList<>(data.notes());
        try {
            Set<Long> skipped = SkipOrder.positionsIn(path, replica.genesis());
            if (!skipped.isEmpty()) {
                notes.add("It holds orders to skip positions " + skipped + ".");
            }
        } catch (ConfigurationException e) {
            damage.add(String.valueOf(e.getMessage()));
        }
        Stop stop = StopRecordFile.read(path, replica.genesis().id());
        StopRecordFile.Request request = stop == null ? null : stop.request();
        if (stop != null && request != null) {
            notes.add("It was stopped by the request at position " + request.position() + ", in instance "
                    + request.instance()
                    + (stop.answered() < request.instance() ? "." : ", which it may have answered in an earlier run."));
        }
        return new VerificationFindings(damage, notes);
    }

    @Override
    public Salvage salvage(List<Path> directories, Service service, Path backup, Progress progress) {
        List<StoppedReplica> replicas = locate(directories);
        return DurabilityProviders.unchecked(() ->
                DurabilityProviders.maintenance().salvage(replicas, skipped(replicas), service, backup, progress));
    }

    @Override
    public List<Path> skip(Path admin, long position, List<Path> directories, boolean checked) {
        if (position < 1 || position >>> 61 != 0) {
            throw new ConfigurationException("No request has the position " + position + "; they count from 1.");
        }
        PartyIdentity authority = CredentialsFile.read(admin).as(CertificateRole.AUTHORITY);
        List<StoppedReplica> replicas = locate(directories);
        if (!replicas.get(0).genesis().id().equals(authority.genesis().id())) {
            throw new ConfigurationException(admin + " and " + directories.get(0) + " belong to different clusters.");
        }
        return DurabilityProviders.unchecked(() -> {
            // If one replica already holds the order, it may have acted on it. The others then need it too, so the
            // check is not repeated.
            if (!skipped(replicas).contains(position)) {
                View known = new ViewFile(admin, authority.genesis()).orNewer(authority.view());
                SkipSafetyCheck.require(known, replicas, position, checked);
            }
            SkipOrder order = SkipOrder.sign(authority, position);
            List<Path> files = new ArrayList<>();
            for (Path directory : directories) {
                files.add(order.writeTo(directory));
            }
            return files;
        });
    }

    private static Set<Long> skipped(List<StoppedReplica> replicas) {
        Set<Long> positions = new TreeSet<>();
        replicas.forEach(replica -> positions.addAll(SkipOrder.positionsIn(replica.directory(), replica.genesis())));
        return positions;
    }

    private static List<StoppedReplica> locate(List<Path> directories) {
        if (directories.isEmpty()) {
            throw new ConfigurationException("Name the directory of at least one replica.");
        }
        List<StoppedReplica> replicas = new ArrayList<>();
        for (Path directory : directories) {
            StoppedReplica replica = locate(directory);
            for (StoppedReplica earlier : replicas) {
                String both = earlier.directory() + " and " + directory;
                if (!earlier.location().clusterId().equals(replica.location().clusterId())) {
                    throw new ConfigurationException(both + " belong to different clusters.");
                }
                if (earlier.id() == replica.id()) {
                    throw new ConfigurationException(both + " are both replica " + replica.id() + "; name one.");
                }
            }
            replicas.add(replica);
        }
        return replicas;
    }

    private static StoppedReplica locate(Path directory) {
        PartyIdentity identity = CredentialsFile.read(directory).as(CertificateRole.REPLICA);
        Settings settings = EnvironmentSettings.over(
                SettingsFile.read(directory, Setting.Scope.REPLICA), EnvironmentSettings.read(Setting.Scope.REPLICA));
        if (settings.memoryOnly()) {
            throw new ConfigurationException(directory + " has log.mode=memory, so it holds no data.");
        }
        Member member = identity.member(new Ed25519Scheme());
        return new StoppedReplica(
                directory,
                identity.genesis(),
                member,
                StoragePaths.of(identity.genesis(), member.id(), settings, directory, null),
                settings.text("service").orElse(""));
    }
}
