; Fifty instructions for timing the JIT: hashes, filters and sums a column, with a scalar loop for the remainder.
define i64 @kernel(ptr %numbers, i64 %count) nounwind {
entry:
  %whole = and i64 %count, -8
  %has_vectors = icmp sgt i64 %whole, 0
  br i1 %has_vectors, label %vectors, label %between
vectors:
  %i = phi i64 [ 0, %entry ], [ %i.next, %vectors ]
  %sums = phi <8 x i32> [ zeroinitializer, %entry ], [ %sums.next, %vectors ]
  %peaks = phi <8 x i32> [ zeroinitializer, %entry ], [ %peaks.next, %vectors ]
  %at = getelementptr i32, ptr %numbers, i64 %i
  %x = load <8 x i32>, ptr %at, align 4
  %high = lshr <8 x i32> %x, splat (i32 15)
  %mixed = xor <8 x i32> %x, %high
  %spread = mul <8 x i32> %mixed, splat (i32 739982445)
  %top = lshr <8 x i32> %spread, splat (i32 12)
  %hash = xor <8 x i32> %spread, %top
  %bucket = and <8 x i32> %hash, splat (i32 255)
  %is_sampled = icmp ult <8 x i32> %bucket, splat (i32 100)
  %is_positive = icmp sgt <8 x i32> %x, zeroinitializer
  %is_kept = and <8 x i1> %is_sampled, %is_positive
  %neighbours = shufflevector <8 x i32> %x, <8 x i32> poison, <8 x i32> <i32 1, i32 0, i32 3, i32 2, i32 5, i32 4, i32 7, i32 6>
  %step = sub <8 x i32> %x, %neighbours
  %kept = select <8 x i1> %is_kept, <8 x i32> %step, <8 x i32> zeroinitializer
  %sums.next = add <8 x i32> %sums, %kept
  %peaks.next = call <8 x i32> @llvm.smax.v8i32(<8 x i32> %peaks, <8 x i32> %kept)
  %i.next = add i64 %i, 8
  %more = icmp slt i64 %i.next, %whole
  br i1 %more, label %vectors, label %reduce
reduce:
  %sum = call i32 @llvm.vector.reduce.add.v8i32(<8 x i32> %sums.next)
  %peak = call i32 @llvm.vector.reduce.smax.v8i32(<8 x i32> %peaks.next)
  %sum.wide = sext i32 %sum to i64
  %peak.wide = zext i32 %peak to i64
  %peak.high = shl i64 %peak.wide, 32
  %both = add i64 %sum.wide, %peak.high
  br label %between
between:
  %start = phi i64 [ 0, %entry ], [ %both, %reduce ]
  %has_rest = icmp slt i64 %whole, %count
  br i1 %has_rest, label %rest, label %done
rest:
  %j = phi i64 [ %whole, %between ], [ %j.next, %rest ]
  %total = phi i64 [ %start, %between ], [ %total.next, %rest ]
  %one.at = getelementptr i32, ptr %numbers, i64 %j
  %one = load i32, ptr %one.at
  %one.is_positive = icmp sgt i32 %one, 0
  %one.kept = select i1 %one.is_positive, i32 %one, i32 0
  %one.half = lshr i32 %one.kept, 1
  %one.odd = or i32 %one.half, 1
  %one.wide = zext i32 %one.odd to i64
  %total.next = add i64 %total, %one.wide
  %j.next = add i64 %j, 1
  %goes_on = icmp slt i64 %j.next, %count
  br i1 %goes_on, label %rest, label %done
done:
  %result = phi i64 [ %start, %between ], [ %total.next, %rest ]
  ret i64 %result
}

declare <8 x i32> @llvm.smax.v8i32(<8 x i32>, <8 x i32>)
declare i32 @llvm.vector.reduce.add.v8i32(<8 x i32>)
declare i32 @llvm.vector.reduce.smax.v8i32(<8 x i32>)
