<annotation><imagesize><nrows>80</nrows><ncols>100</ncols></imagesize>
<object><name>car crop</name><deleted>0</deleted><occluded>no</occluded><attributes>red</attributes>
<polygon><pt><x>1</x><y>2</y></pt><pt><x>40</x><y>3</y></pt><pt><x>9</x><y>60</y></pt></polygon></object>
<object><name>a</name><segm><box><xmin>1</xmin><ymin>1</ymin><xmax>3</xmax><ymax>3</ymax></box></segm>
</object></annotation>
