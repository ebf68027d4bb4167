using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Diagnostics.Tracing;
using System.IO;
using System.IO.MemoryMappedFiles;
using System.Runtime.InteropServices;
using System.Text;
using System.Threading;

namespace MopSupport;

/// <summary>The probe of `heapwright bench`. .NET has no GC log, so its pauses come from events.</summary>
static class Driver
{
    static readonly FileStream report = Open("HEAPWRIGHT_REPORT", FileAccess.Write);
    static readonly FileStream reply = Open("HEAPWRIGHT_REPLY", FileAccess.Read);
    static readonly MemoryMappedViewAccessor view = MapEvents();
    static readonly IntPtr events = view?.SafeMemoryMappedViewHandle.DangerousGetHandle() ?? IntPtr.Zero;
    static readonly double tickNs = 1e9 / Stopwatch.Frequency;
    static int eventCount, eventsWanted;

    public static void Drive(Workload workload)
    {
        Meet("start", Environment.ProcessId);
        Say("limit_bytes", GC.GetGCMemoryInfo().TotalAvailableMemoryBytes);
        using var listener = Environment.GetEnvironmentVariable("HEAPWRIGHT_BARE") == null ? new PauseListener() : null;
        string[] iterations = Environment.GetEnvironmentVariable("HEAPWRIGHT_ITERATIONS").Split(',');
        int left = iterations.Length;
        foreach (string wanted in iterations)
        {
            --left;
            eventsWanted = int.Parse(wanted);
            workload.Clear();
            GC.Collect();
            eventCount = 0;
            if (left == 0 && listener != null) listener.First = GC.CollectionCount(0) + 1;
            long allocated = GC.GetTotalAllocatedBytes(true);
            TimeSpan paused = GC.GetTotalPauseDuration();
            Meet("begin", left);
            long start = Stopwatch.GetTimestamp();
            workload.Run();
            long end = Stopwatch.GetTimestamp();
            Meet("end", left);
            Say("pause_counter_ms", (GC.GetTotalPauseDuration() - paused).TotalMilliseconds);
            Say("allocated_bytes", GC.GetTotalAllocatedBytes(true) - allocated);
            Say("wall_s", (end - start) * tickNs / 1e9);
            Say("events", Math.Min(eventCount, eventsWanted));
        }
        workload.Clear();
        listener?.Finish();
        Say("done", 0);
    }

    public static void Say(string key, object value) => report.Write(Encoding.UTF8.GetBytes(FormattableString.Invariant($"{key} {value}\n")));

    static void Meet(string key, int value)
    {
        Say(key, value);
        reply.ReadByte();
    }

    static FileStream Open(string variable, FileAccess access) =>
        new(Environment.GetEnvironmentVariable(variable), FileMode.Open, access, FileShare.ReadWrite, 0);

    static MemoryMappedViewAccessor MapEvents()
    {
        if (Environment.GetEnvironmentVariable("HEAPWRIGHT_EVENTS") == null) return null;
        FileStream file = Open("HEAPWRIGHT_EVENTS", FileAccess.ReadWrite);
        return MemoryMappedFile.CreateFromFile(file, null, 0, MemoryMappedFileAccess.ReadWrite, HandleInheritability.None, false).CreateViewAccessor();
    }

    public static long EventBegin() => eventCount < eventsWanted ? Stopwatch.GetTimestamp() : 0;

    public static void EventEnd(long begin)
    {
        if (begin == 0) return;
        long end = Stopwatch.GetTimestamp();
        int index = Interlocked.Increment(ref eventCount) - 1;
        if (index >= eventsWanted) return;
        Marshal.WriteInt64(events, 16 * index, BitConverter.DoubleToInt64Bits(begin * tickNs));
        Marshal.WriteInt64(events, 16 * index + 8, BitConverter.DoubleToInt64Bits(end * tickNs));
    }

    public static void ThreadEnd() { }
}

/// <summary>Reports the collections from number <see cref="First"/> on. Events reach it late, on a thread of its own.</summary>
sealed class PauseListener : EventListener
{
    const int GcStart = 1, GcEnd = 2, HeapStats = 4, RestartBegin = 7, SuspendBegin = 9;
    const uint Induced = 1, Background = 1, ForGc = 1, ForGcPreparation = 6;

    public volatile int First = int.MaxValue;

    // Decoding events takes time from the program, so they wait in the runtime's 10 MB buffer until the end, unless so
    // many collections have passed that it could fill. Each of a server's heaps adds about a kilobyte to a collection.
    static readonly int Backlog = 2000 / Environment.ProcessorCount;

    readonly ManualResetEventSlim released = new(), finished = new();
    readonly long epoch = DateTime.UtcNow.Ticks;
    readonly List<ulong> heapsAfter = new();
    long? suspended;
    long cycleStart;
    uint cycle, latest, endedDepth;
    string kind = "other";
    ulong promoted;

    /// <summary>Forces a collection, which marks the end, and waits for the events before it.</summary>
    public void Finish()
    {
        // The runtime drops a request that another collection overtakes, and decoding allocates enough to start one.
        GC.Collect(0);
        released.Set();
        for (int waited = 1; !finished.Wait(TimeSpan.FromSeconds(1)); ++waited)
        {
            if (waited == 20) throw new TimeoutException("the runtime sent no GC events");
            GC.Collect(0);
        }
        Driver.Say("promoted_bytes", promoted);
        heapsAfter.Sort();
        if (heapsAfter.Count > 0) Driver.Say("heap_after_bytes", heapsAfter[(heapsAfter.Count - 1) / 2]);
    }

    protected override void OnEventSourceCreated(EventSource source)
    {
        if (source.Name == "Microsoft-Windows-DotNETRuntime") EnableEvents(source, EventLevel.Informational, (EventKeywords)1);
    }

    protected override void OnEventWritten(EventWrittenEventArgs data)
    {
        if (finished.IsSet) return;
        long now = data.TimeStamp.Ticks;
        switch (data.EventId)
        {
            case SuspendBegin:
                suspended = (uint)data.Payload[0] is ForGc or ForGcPreparation ? now : null;
                kind = "other";
                break;
            case GcStart:
                latest = (uint)data.Payload[0];
                while (GC.CollectionCount(0) - latest < Backlog && !released.Wait(100)) { }
                if (latest >= First && (uint)data.Payload[2] == Induced) finished.Set();
                else if ((uint)data.Payload[3] == Background) (cycle, cycleStart) = (latest, now);
                else kind = (uint)data.Payload[1] < 2 ? "young" : "full";
                break;
            case GcEnd:
                endedDepth = (uint)data.Payload[1];
                if ((uint)data.Payload[0] == cycle && cycle >= First) Driver.Say("cycle", (now - cycleStart) / 1e4);
                break;
            case HeapStats when latest >= First:
                // For each generation, and then for large objects: its size, and what survived it.
                ulong Figure(int index) => (ulong)data.Payload[index];
                heapsAfter.Add(Figure(0) + Figure(2) + Figure(4) + Figure(6));
                if (endedDepth >= 1 && kind != "other") promoted += Figure(3);
                break;
            case RestartBegin when latest >= First && suspended is long start:
                Driver.Say("pause", FormattableString.Invariant($"{(start - epoch) / 1e4} {(now - start) / 1e4} {kind}"));
                suspended = null;
                break;
        }
    }
}
